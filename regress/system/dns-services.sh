#!/bin/bash
# apt's SRV question for an allowed host is answered, as is a listed service.
. regress/harness/system.sh

far_start
zone <<<'_* 60 SRV 1 2 80 allowed.test'
guard_start --allow allowed.test:80 --allow _ldap._tcp.other.test
for name in _http._tcp.allowed.test _ldap._tcp.other.test; do
	expect '1 2 80 allowed.test.' "$(job lookup $name SRV)"
done
expect REFUSED "$(job rcode _http._tcp.other.test SRV)"
expect REFUSED "$(job rcode _secret._tcp.allowed.test SRV)"
expect REFUSED "$(job rcode _ldap._tcp.other.test A)"
expect REFUSED "$(job rcode other.test)"
far_never '(_http._tcp.)?other.test|_secret[^ ]*'
