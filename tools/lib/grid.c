// SPDX-License-Identifier: GPL-2.0-only
/*
 * libsmartcols lays out the table. Its cost is by the cell, and too high for
 * 100,000 rows of ten. So neighbouring columns of numbers, which are ASCII and
 * simple to pad, reach it as one column.
 */
#include "lib/grid.h"

#include <libsmartcols.h>

struct grid_column {
	const struct table_column *column;
	/* For numbers: the widest, and the most marks that follow one */
	size_t width, suffix;
};

struct grid {
	struct grid_column *columns;
	size_t nr_columns, next;
	/* The headings and then the cells, each with its NUL */
	char *text;
	size_t size, capacity;
};

size_t cell_format(char text[NUMBER_SIZE], const struct table_column *column, struct cell cell)
{
	char number[NUMBER_SIZE], *end = text;
	double real = cell.type == CELL_COUNT ? (double)cell.count : cell.real;

	if (cell.type == CELL_ABSENT)
		return stpcpy(text, "-") - text;
	if (column->flags & TABLE_SHORT)
		format_short(number, real);
	else if (cell.type == CELL_REAL)
		format_real(number, real, column->decimals);
	else if (column->flags & TABLE_BYTES)
		format_bytes(number, cell.count);
	else
		format_u64(number, cell.count);

	if (cell.marks & MARK_ESTIMATE)
		*end++ = '~';
	end = stpcpy(end, number);
	if (cell.marks & MARK_PARTIAL)
		*end++ = '*';
	if (cell.marks & MARK_STALE)
		*end++ = '?';
	*end = '\0';
	return end - text;
}

static bool is_left(const struct grid_column *column)
{
	return column->column->flags & TABLE_LEFT;
}

static size_t suffix_length(const char *text, size_t length)
{
	size_t suffix = 0;

	while (suffix < length && (text[length - 1 - suffix] == '*' ||
				   text[length - 1 - suffix] == '?'))
		suffix++;
	return suffix;
}

void grid_add(struct grid *grid, struct cell cell)
{
	struct grid_column *column = &grid->columns[grid->next];
	size_t room = cell.type == CELL_TEXT ? ESCAPED_SIZE(strlen(cell.text)) : NUMBER_SIZE;
	size_t length, suffix;
	char *text;

	grid->text = xgrow(grid->text, &grid->capacity, grid->size + room, 1);
	text = grid->text + grid->size;
	length = cell.type == CELL_TEXT ? escape(text, cell.text, ESCAPE_TERMINAL) :
					  cell_format(text, column->column, cell);
	grid->size += length + 1;

	suffix = suffix_length(text, length);
	if (suffix > column->suffix)
		column->suffix = suffix;
	if (length - suffix > column->width)
		column->width = length - suffix;
	if (++grid->next == grid->nr_columns)
		grid->next = 0;
}

void column_heading(char *text, size_t size, const struct table_column *column)
{
	snprintf(text, size, "%s", column->heading ?: column->name);
	for (char *at = text; !column->heading && *at; at++)
		*at = (char)toupper((unsigned char)*at);
}

static void add_heading(struct grid *grid, const struct table_column *column)
{
	char heading[256];

	column_heading(heading, sizeof(heading), column);
	grid_add(grid, (struct cell){ CELL_TEXT, .text = heading });
}

struct grid *grid_new(const struct table_column *columns, size_t nr_columns)
{
	struct grid *grid = xcalloc(1, sizeof(*grid));

	grid->columns = xcalloc(nr_columns, sizeof(*grid->columns));
	for (size_t i = 0; i < nr_columns; i++)
		if (!(columns[i].flags & TABLE_NO_TEXT))
			grid->columns[grid->nr_columns++].column = &columns[i];
	for (size_t i = 0; i < grid->nr_columns; i++)
		add_heading(grid, grid->columns[i].column);
	return grid;
}

/* Whether column @i goes to libsmartcols together with the next */
static bool joins_next(const struct grid *grid, size_t i)
{
	return i + 1 < grid->nr_columns && !is_left(&grid->columns[i]) &&
	       !is_left(&grid->columns[i + 1]);
}

/* Digits line up, and marks hang to their right. */
static char *put_padded(char *out, const struct grid_column *column, const char *text, size_t length)
{
	size_t size = column->width + column->suffix;

	memset(out, ' ', size);
	memcpy(out + column->width - (length - suffix_length(text, length)), text, length);
	return out + size;
}

static void check(bool worked)
{
	if (!worked)
		die("out of memory");
}

/* Returns where the next row starts. */
static const char *add_line(struct libscols_table *table, const struct grid *grid, const char *text,
			    char *joined)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);
	char *end = joined;
	size_t place = 0;

	check(line);
	for (size_t i = 0; i < grid->nr_columns; i++) {
		size_t length = strlen(text);

		if (is_left(&grid->columns[i])) {
			check(!scols_line_set_data(line, place++, text));
		} else {
			end = put_padded(end, &grid->columns[i], text, length);
			*end++ = ' ';
		}
		if (end != joined && !joins_next(grid, i)) {
			while (end > joined && end[-1] == ' ')
				end--;
			*end = '\0';
			check(!scols_line_set_data(line, place++, joined));
			end = joined;
		}
		text += length + 1;
	}
	return text;
}

void grid_print_and_free(struct grid *grid)
{
	struct libscols_table *table = scols_new_table();
	size_t widest = 0;
	char *joined;

	check(table);
	/* The headings are our first row, and our own escapes must stay as they are. */
	scols_table_enable_noheadings(table, 1);
	scols_table_enable_noencoding(table, 1);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	for (size_t i = 0; i < grid->nr_columns; i++) {
		widest += grid->columns[i].width + grid->columns[i].suffix + 1;
		if (!joins_next(grid, i))
			check(scols_table_new_column(table, "", 0, 0));
	}
	joined = xmalloc(widest);
	for (const char *text = grid->text; text < grid->text + grid->size;)
		text = add_line(table, grid, text, joined);
	free(joined);
	free(grid->text);
	free(grid->columns);
	free(grid);
	scols_print_table(table);
	scols_unref_table(table);
}
