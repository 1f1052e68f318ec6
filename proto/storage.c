#include "proto/storage.h"

bool
storage_auth_valid(const struct msg_storage_auth *v)
{
	return address_valid(&v->find.tuple.source) && name_valid(&v->name) &&
	    v->caller < CALLER_CLASSES;
}

bool
storage_auth_allows(const struct msg_storage_auth *v)
{
	return v->caller == CALLER_WORKER || v->caller == CALLER_STEP;
}
