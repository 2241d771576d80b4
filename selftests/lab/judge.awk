# SPDX-License-Identifier: GPL-2.0-only
#
# Judges the output of inside/run-tests by its TAP lines, and prints "ok NAME" or "not ok NAME"
# for each. Variables: job, the tests that were to run, and the job's exit status.

function broken(why)
{
	print "not ok " job " " why
}

/^@@ begin / {
	test = $3
	sub(/.*\//, "", test)
	plan = seen = failed = 0
	next
}

/^@@ end / && test != "" {
	if (!plan)
		broken(test ": no plan")
	else if (seen != plan)
		broken(test ": planned " plan ", ran " seen)
	else if ($3 != 0 && !failed)
		broken(test ": exit status " $3)
	ended[test] = 1
	test = ""
}

test == "" { next }

/^1\.\.[0-9]+/ { plan = substr($1, 4) + 0 }

/^Bail out!/ { broken(test ": " $0) }

/^(not )?ok( |$)/ {
	passed = /^ok/ && toupper($0) !~ /# *(SKIP|TODO|XFAIL)/
	sub(/^(not )?ok *[0-9]* *(- )?/, "")
	print (passed ? "ok " : "not ok ") job " " test ": " $0
	seen++
	failed += !passed
}

END {
	count = split(tests, names, " ")
	for (i = 1; i <= count; i++)
		if (!(names[i] in ended))
			broken(names[i] ": did not finish")
	if (status != 0)
		broken("ended with status " status)
}
