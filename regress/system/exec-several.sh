#!/bin/bash
# Each of several guards has its own policy, report and end.
. regress/harness/system.sh

far_start
GUARD=one guard_start --allow allowed.test:7000
GUARD=two guard_start --allow other.test:7000
GUARD=one reaches tcp allowed.test 7000
GUARD=two reaches tcp other.test 7000
GUARD=one blocked tcp $OTHER4 7000
GUARD=two blocked tcp $ALLOWED4 7000

# The job of one guard cannot use the resolver of the other.
server=$(GUARD=two job awk '/^nameserver/ { print $2 }' /etc/resolv.conf)
lacks NOERROR "$(GUARD=one job ask "@$server" other.test || :)"
lacks NOERROR "$(ask "@$server" other.test || :)"
expect NOERROR "$(GUARD=two job rcode "@$server" other.test)"

GUARD=one guard_stop
GUARD=two reaches tcp other.test 7000
GUARD=two blocked tcp $ALLOWED6 7000
GUARD=two guard_stop
GUARD=one report "all(.network[]; .destination != \"$ALLOWED6\")"
GUARD=two report 'row("other.test"; "allowed").count > 0'
clean
