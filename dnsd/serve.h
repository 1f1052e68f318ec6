/* Decides whether a query is answered locally, refused or looked up. */
#ifndef DNSD_SERVE_H
#define DNSD_SERVE_H

#include "dnsd/request.h"

packet_fn serve;

#endif
