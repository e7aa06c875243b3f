// encode: write a message of two u32, an f32, a vector of three floats, an enum, a bool and a 10-byte string.
//
// decode: read it back with each library's validation, and use every field.
#include "all.hpp"
#include "common.hpp"

#include <damage.pb-c.h>
#include <damage.pb.h>
#include <damage_generated.h>
#include <pb_decode.h>
#include <pb_encode.h>

#include <cstring>

namespace {

constexpr size_t messages = 256;
constexpr size_t passes_a_round = 2'000;
constexpr size_t packet_capacity = 128;

// The game's own form, which every contender converts from and to.
struct Hit {
    uint32_t attacker, victim;
    float amount, x, y, z;
    uint8_t element;
    bool is_critical;
    const char *weapon;
};

struct Bytes {
    const uint8_t *data;
    size_t size;
};

std::vector<Hit> make_hits() {
    static const char *const weapons[] = {"long sword", "war hammer", "short bow ", "fire staff"};
    Random random;
    const auto id = [&] { return static_cast<uint32_t>(random.below(100'000)); };
    const auto real = [&] { return static_cast<float>(id()) / 64; };
    std::vector<Hit> hits(messages);
    for (Hit &hit : hits) {
        const auto element = static_cast<uint8_t>(random.below(3));
        hit = {id(), id(), real(), real(), real(), real(), element, id() % 2 == 0, weapons[id() % 4]};
    }
    return hits;
}

uint32_t bits(float value) {
    uint32_t result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

inline uint64_t digest(const Hit &hit) {
    return uint64_t{hit.attacker} * 3 + hit.victim + bits(hit.amount) + bits(hit.x) + bits(hit.y) +
           bits(hit.z) + hit.element + hit.is_critical + static_cast<uint8_t>(hit.weapon[9]);
}

// In each codec, `encode` returns bytes that last until its next call, and `decode` returns the digest of the
// message, or 0 if it refused it.

struct EvqCodec {
    uint8_t buffer[packet_capacity] = {};

    Bytes encode(const Hit &hit) {
        evq_writer writer = evq_make_writer(buffer, sizeof buffer);
        const auto args = game_make_damage(hit.attacker, hit.victim, hit.amount, {hit.x, hit.y, hit.z},
                                           hit.element, hit.is_critical, hit.weapon);
        game_encode_damage(&writer, args, nullptr);
        return {buffer, writer.size};
    }

    static uint64_t decode(Bytes bytes) {
        evq_reader reader = evq_make_reader(bytes.data, bytes.size, nullptr, 0);
        game_damage_args in{};
        if (game_decode_damage(&reader, &in, nullptr) != EVQ_OK) return 0;
        return digest({in.attacker, in.victim, in.amount, in.at.x, in.at.y, in.at.z, in.element,
                       in.is_critical, in.weapon});
    }
};

// One builder, cleared and used again, so nothing is allocated.
struct FlatBuffersCodec {
    flatbuffers::FlatBufferBuilder builder;

    Bytes encode(const Hit &hit) {
        builder.Clear();
        const flat::Vector at(hit.x, hit.y, hit.z);
        builder.Finish(flat::CreateDamageDirect(builder, hit.attacker, hit.victim, hit.amount, &at,
                                                static_cast<flat::Element>(hit.element), hit.is_critical,
                                                hit.weapon));
        return {builder.GetBufferPointer(), builder.GetSize()};
    }

    static uint64_t decode(Bytes bytes) {
        flatbuffers::Verifier verifier(bytes.data, bytes.size);
        if (!flat::VerifyDamageBuffer(verifier)) return 0;
        const flat::Damage &in = *flat::GetDamage(bytes.data);
        const flat::Vector &at = *in.at();
        return digest({in.attacker(), in.victim(), in.amount(), at.x(), at.y(), at.z(), in.element(),
                       in.is_critical(), in.weapon()->c_str()});
    }
};

template <typename Message>
void fill_proto(Message &out, const Hit &hit) {
    out.attacker = hit.attacker;
    out.victim = hit.victim;
    out.amount = hit.amount;
    out.x = hit.x;
    out.y = hit.y;
    out.z = hit.z;
    out.element = static_cast<decltype(out.element)>(hit.element);
    out.is_critical = hit.is_critical;
}

template <typename Message>
uint64_t digest_proto(const Message &in) {
    return digest({in.attacker, in.victim, in.amount, in.x, in.y, in.z, static_cast<uint8_t>(in.element),
                   in.is_critical != 0, in.weapon});
}

// The buffer is known to be large enough, which spares protobuf-c its pass to find the size.
struct ProtobufCCodec {
    uint8_t buffer[packet_capacity] = {};

    Bytes encode(const Hit &hit) {
        Wire__Damage out = WIRE__DAMAGE__INIT;
        fill_proto(out, hit);
        out.weapon = const_cast<char *>(hit.weapon);
        return {buffer, wire__damage__pack(&out, buffer)};
    }

    static uint64_t decode(Bytes bytes) {
        Wire__Damage *in = wire__damage__unpack(nullptr, bytes.size, bytes.data);
        if (!in) return 0;
        const uint64_t result = digest_proto(*in);
        wire__damage__free_unpacked(in, nullptr);
        return result;
    }
};

struct NanopbCodec {
    uint8_t buffer[packet_capacity] = {};

    Bytes encode(const Hit &hit) {
        wire_Damage out = wire_Damage_init_zero;
        fill_proto(out, hit);
        std::strncpy(out.weapon, hit.weapon, sizeof out.weapon - 1);
        pb_ostream_t stream = pb_ostream_from_buffer(buffer, sizeof buffer);
        pb_encode(&stream, wire_Damage_fields, &out);
        return {buffer, stream.bytes_written};
    }

    static uint64_t decode(Bytes bytes) {
        wire_Damage in = wire_Damage_init_zero;
        pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size);
        return pb_decode(&stream, wire_Damage_fields, &in) ? digest_proto(in) : 0;
    }
};

// The floor: the numbers as they lie in memory, then the string with its terminator.
struct HandCodec {
    static constexpr size_t element_at = offsetof(Hit, element), text_at = element_at + 2;
    uint8_t buffer[packet_capacity] = {};

    Bytes encode(const Hit &hit) {
        const size_t text_size = std::strlen(hit.weapon) + 1;
        if (text_size > sizeof buffer - text_at) return {buffer, 0};
        std::memcpy(buffer, &hit, text_at);
        std::memcpy(buffer + text_at, hit.weapon, text_size);
        return {buffer, text_at + text_size};
    }

    static uint64_t decode(Bytes bytes) {
        if (bytes.size <= text_at || bytes.data[bytes.size - 1] != 0) return 0;
        if (bytes.data[element_at] > 2 || bytes.data[element_at + 1] > 1) return 0;
        Hit in;
        std::memcpy(&in, bytes.data, element_at);
        in.element = bytes.data[element_at];
        in.is_critical = bytes.data[element_at + 1] != 0;
        in.weapon = reinterpret_cast<const char *>(bytes.data + text_at);
        return digest(in);
    }
};

template <typename Codec>
class Encodes : public Contender {
public:
    Encodes(std::string codec_name, Target size) : name(std::move(codec_name)), size_target(size) {}

private:
    uint64_t run_round() override {
        for (size_t pass = 0; pass < passes_a_round; pass++) {
            for (const Hit &hit : hits) {
                const Bytes bytes = codec.encode(hit);
                keep(bytes.data + bytes.size);
            }
        }
        return passes_a_round * messages;
    }

    uint64_t checksum() override {
        uint64_t sum = 0;
        for (const Hit &hit : hits) {
            const Bytes bytes = codec.encode(hit);
            largest = std::max(largest, bytes.size);
            sum += Codec::decode(bytes);
        }
        return sum;
    }

    std::vector<Figure> figures() override {
        return {{"bytes from " + name, static_cast<double>(largest), size_target}};
    }

    std::string name;
    Target size_target;
    std::vector<Hit> hits = make_hits();
    Codec codec;
    size_t largest = 0;
};

template <typename Codec>
class Decodes : public Contender {
public:
    Decodes() {
        Codec codec;
        for (const Hit &hit : make_hits()) {
            const Bytes bytes = codec.encode(hit);
            packets.emplace_back(bytes.data, bytes.data + bytes.size);
        }
    }

private:
    uint64_t run_round() override {
        uint64_t round_sum = 0;
        for (size_t pass = 0; pass < passes_a_round; pass++) {
            for (const auto &packet : packets) {
                keep(packet.data());
                round_sum += Codec::decode({packet.data(), packet.size()});
            }
        }
        sum = round_sum;
        return passes_a_round * messages;
    }

    uint64_t checksum() override {
        return sum;
    }

    std::vector<std::vector<uint8_t>> packets;
    uint64_t sum = 0;
};

template <typename Codec>
void enter(Workload &encode, Workload &decode, const char *name, Target size = {}) {
    encode.entries.push_back(entry<Encodes<Codec>>(name, name, size));
    decode.entries.push_back(entry<Decodes<Codec>>(name));
}

} // namespace

void add_packets(Workloads &workloads) {
    const std::vector<std::string> libraries = {"FlatBuffers", "protobuf-c", "nanopb"};
    Workload encode{"encode", "message", {}, libraries, at_least(4)};
    Workload decode{"decode", "message", {}, libraries, at_least(2)};
    enter<EvqCodec>(encode, decode, "evq", at_most(44));
    enter<FlatBuffersCodec>(encode, decode, "FlatBuffers");
    enter<ProtobufCCodec>(encode, decode, "protobuf-c");
    enter<NanopbCodec>(encode, decode, "nanopb");
    enter<HandCodec>(encode, decode, "hand-written code");
    workloads.push_back(encode);
    workloads.push_back(decode);
}
