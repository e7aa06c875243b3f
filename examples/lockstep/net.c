#include "net.h"

#include <stdio.h>

enum { SLICE_MS = 20, GOODBYE_MS = 2000 };

static bool fail(const char *reason) {
    fprintf(stderr, "evq-lockstep: %s\n", reason);
    return false;
}

static ENetAddress loopback(uint16_t port) {
    return (ENetAddress){.host = ENET_HOST_TO_NET_32(0x7f000001), .port = port};
}

static bool open_socket(net *link, uint16_t port) {
    if (enet_initialize() != 0) return fail("ENet does not start");
    const ENetAddress address = loopback(port);
    link->host = enet_host_create(&address, 1, 1, 0, 0);
    return link->host || fail("cannot open the port; is it in use?");
}

/* Its type is ENET_EVENT_TYPE_NONE if patience runs out. */
static ENetEvent next_event(net *link) {
    ENetEvent event = {0};
    /* ENet resends only between waits, so wait in slices. */
    for (const uint32_t start = enet_time_get(); enet_time_get() - start < link->patience_ms;) {
        if (enet_host_service(link->host, &event, SLICE_MS) > 0) break;
    }
    if (event.type == ENET_EVENT_TYPE_CONNECT) link->peer = event.peer;
    if (event.type == ENET_EVENT_TYPE_DISCONNECT) link->peer = NULL;
    return event;
}

bool net_host(net *link, uint16_t port) {
    if (!open_socket(link, port)) return false;
    printf("waiting on port %u\n", (unsigned)link->host->address.port);
    fflush(stdout);
    return next_event(link).type == ENET_EVENT_TYPE_CONNECT || fail("nobody joined");
}

bool net_join(net *link, uint16_t port) {
    const ENetAddress address = loopback(port);
    if (!open_socket(link, 0)) return false;
    if (!enet_host_connect(link->host, &address, 1, 0)) return fail("out of memory");
    return next_event(link).type == ENET_EVENT_TYPE_CONNECT || fail("no host answers on that port");
}

ENetPacket *net_exchange(net *link, const void *data, size_t size) {
    ENetPacket *packet = enet_packet_create(data, size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet || enet_peer_send(link->peer, 0, packet) != 0) {
        enet_packet_destroy(packet);
        fail("cannot send to the peer");
        return NULL;
    }
    enet_host_flush(link->host);
    const ENetEvent event = next_event(link);
    if (event.type == ENET_EVENT_TYPE_RECEIVE) return event.packet;
    fail(link->peer ? "the peer does not answer" : "the peer has left");
    return NULL;
}

/* Waits until our messages are acknowledged, but not our goodbye: the peer may be leaving too. */
static void hang_up(ENetHost *host, ENetPeer *peer) {
    enet_peer_disconnect_later(peer, 0);
    const uint32_t start = enet_time_get();
    while (peer->state == ENET_PEER_STATE_DISCONNECT_LATER && enet_time_get() - start < GOODBYE_MS) {
        ENetEvent event;
        if (enet_host_service(host, &event, SLICE_MS) > 0) enet_packet_destroy(event.packet);
    }
    enet_host_flush(host);
}

void net_close(net *link) {
    if (!link->host) return;
    if (link->peer) hang_up(link->host, link->peer);
    enet_host_destroy(link->host);
    enet_deinitialize();
}
