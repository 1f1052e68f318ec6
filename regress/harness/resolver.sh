# shellcheck shell=bash
# The resolver-* tests share these checks, one test for each language runtime.

# try_resolver COMMAND... takes a client that behaves as dial.c does. The search
# list and ndots are those of a Kubernetes pod.
try_resolver() {
	local name

	far_start
	printf '%s\n' 'search svc.test lan.test' 'options ndots:5' \
	    >>/etc/resolv.conf
	zone <<-EOF
		www.test 60 CNAME edge.cdn.test
		edge.cdn.test 60 A 198.18.0.1
		six.test 60 AAAA 2001:db8:1::6
		db.lan.test 60 A 198.18.0.2
		$(printf 'big.wild.test 60 A 198.18.1.%d\n' {1..100})
	EOF
	guard_start --allow={allowed,www,six,db.lan,'*.wild'}.test:7000
	for name in allowed.test www.test six.test db big.wild.test; do
		[[ " ${UNABLE-} " != *" $name "* ]] || continue
		job "$@" $name 7000 "to-$name"
		far_got "tcp [^ ]+ 7000 to-$name"
	done
	exits 2 job "$@" other.test 7000 secret
	far_never "other.test[^ ]*|[^ ]*svc.test|secret"
}
