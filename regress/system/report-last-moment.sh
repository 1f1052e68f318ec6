#!/bin/bash
# What the command tries as its last act is in the report.
. regress/harness/system.sh

for _ in {1..10}; do
	fails guard -- dial-glibc $OTHER4 7000 secret
	report "row(\"$OTHER4\"; \"blocked\").count == 1"
	fails guard -- dial-glibc other.test 7000 secret
	report 'row("other.test"; "blocked").count > 0'
done
