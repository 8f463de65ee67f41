/* Asking a proxy for a tunnel: RFC 9110 section 9.3.6. */
#ifndef CLIENT_DIAL_TUNNEL_H
#define CLIENT_DIAL_TUNNEL_H

#include "client/loop/world.h"

typedef struct hf_tunnel hf_tunnel;

hf_tunnel *hf_tunnel_new(const hf_endpoint *target, const hf_url *proxy); /* Or NULL. */
/* A failure is left in the socket, and its text lasts as long as the tunnel. */
hf_io hf_tunnel_advance(hf_tunnel *tunnel, const hf_world *world, hf_socket *socket);
void hf_tunnel_free(hf_tunnel *tunnel); /* Accepts NULL. */

#endif
