#include "proto/storage.h"

bool
vouch_valid(const struct msg_vouch *v)
{
	return address_valid(&v->who.ends.source) && name_valid(&v->name) &&
	    v->standing < STANDINGS;
}

bool
vouch_admits(const struct msg_vouch *v)
{
	return v->standing == STANDING_WORKER || v->standing == STANDING_STEP;
}
