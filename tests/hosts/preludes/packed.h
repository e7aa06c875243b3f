/* As a careless network header leaves it. */
#pragma pack(1)
#define PACKS_TO_ONE_BYTE
