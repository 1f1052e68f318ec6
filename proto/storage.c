#include "proto/storage.h"

bool
storage_auth_valid(const struct msg_storage_auth *auth)
{
	return address_valid(&auth->find.tuple.source) &&
	    name_valid(&auth->name) && auth->caller < CALLER_CLASSES;
}

bool
storage_auth_allows(const struct plan *plan,
    const struct msg_storage_auth *auth)
{
	return auth->caller == CALLER_WORKER ||
	    (auth->caller == CALLER_STEP && plan->runner.allow_artifacts);
}
