#include "auditd/probe/nameservers.h"
#include "common/policy/resolv_conf.h"
#include "common/role.h"
#include "proto/dns.h"

bool
nameservers_on_reply(const struct message *m)
{
	struct msg_dns_reply msg = *(const struct msg_dns_reply *)m->body;

	if (!plan_observes_dns(self.plan) || !address_valid(&msg.server))
		return false;
	msg.is_machines = resolv_names_server(&msg.server);
	chan_offer(self.peers[ROLE_RESOLVER].chan, MSG_DNS_REPLY, &msg,
	    sizeof(msg));
	return true;
}
