/* Reliable, ordered messages between two processes on 127.0.0.1, by ENet. It knows nothing of evq.
 * A function that fails says why on stderr, and none waits for ever. */
#ifndef LOCKSTEP_NET_H
#define LOCKSTEP_NET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <enet/enet.h>

typedef struct net {
    ENetHost *host;
    ENetPeer *peer;
    uint32_t patience_ms; /* the longest wait for the peer; set it first, and the rest to zero */
} net;

/* Prints the port and waits for a peer. Port 0 means any that is free. */
bool net_host(net *link, uint16_t port);

bool net_join(net *link, uint16_t port);

/* Sends a message and waits for the peer's next. Returns that, for enet_packet_destroy, or NULL. */
ENetPacket *net_exchange(net *link, const void *data, size_t size);

/* Lets what was sent arrive, then hangs up. Call it after a failure too. */
void net_close(net *link);

#endif
