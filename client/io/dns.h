/* What the DNS files share. */
#ifndef CLIENT_IO_DNS_H
#define CLIENT_IO_DNS_H

#include "client/io/io.h"

#define CARES_NO_DEPRECATED /* 1.18 has none of the replacements. */
#include <ares.h>

/* c-ares does not say that it lacked a descriptor. It blames the servers, or gives the answer for
 * whichever family or source it could still ask. */
void hf_dns_note_shortage(hf_system *system, int error);
bool hf_has_spare_descriptor(const hf_system *system); /* If not, errno says why. */

#endif
