/* The stage that closes the runner's memory. */
#ifndef LOCKDOWN_MEMORY_H
#define LOCKDOWN_MEMORY_H

#include "proto/event.h"

/* What the report is to say, once the stage has been verified. */
enum memory_state memory_state(void);

#endif
