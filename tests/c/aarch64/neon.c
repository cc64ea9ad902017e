// The intrinsics of arm64's Advanced SIMD that LLVM has its own names for.

#include "../check.h"
#include <arm_neon.h>

static uint8_t pool[256], out[64];

static NOINLINE void memory(const uint8_t *at) {
  MIX(vld2q_u16((const uint16_t *)at)); MIX(vld3_u8(at)); MIX(vld4q_u8(at));
  MIX(vld3q_u32((const uint32_t *)at)); MIX(vld2q_f64((const double *)at));
  vst2_u16((uint16_t *)out, vld2_u16((const uint16_t *)at + 1)), mix_bytes(out, sizeof out);
  vst3q_u8(out, ((uint8x16x3_t){{vld1q_u8(at), vld1q_u8(at + 30), vld1q_u8(at + 9)}})), mix_bytes(out, sizeof out);
  vst4q_u8(out, vld4q_u8(at + 3)), mix_bytes(out, sizeof out);
}

static NOINLINE void tables(const uint8_t *at) {
  uint8x16x4_t four = vld4q_u8(at);
  uint8x16x3_t three = {{four.val[3], four.val[0], four.val[1]}};
  uint8x16x2_t two = {{four.val[2], four.val[1]}};
  uint8x16_t other = vld1q_u8(at + 7), indices = (vld1q_u8(at + 40) & 0x9f) ^ (other & 0x20);
  MIX(vqtbl1q_u8(other, indices)); MIX(vqtbl2q_u8(two, indices)); MIX(vqtbl3q_u8(three, indices));
  MIX(vqtbl4_u8(four, vget_low_u8(indices))); MIX(vqtbl4q_u8(four, other));
  MIX(vqtbx1q_u8(other, two.val[0], indices)); MIX(vqtbx3q_u8(other, three, indices));
}

static NOINLINE void arithmetic(const uint8_t *at) {
  uint8x16_t x = vld1q_u8(at), y = vld1q_u8(at + 21);
  int16x8_t a = (int16x8_t)x, b = (int16x8_t)y;
  MIX(vsriq_n_u8(x, y, 2)); MIX(vsriq_n_u8(x, y, 8)); MIX(vsliq_n_s16(a, b, 0));
  MIX(vsli_n_u8(vget_low_u8(x), vget_high_u8(y), 4)); MIX(vsriq_n_u64((uint64x2_t)x, (uint64x2_t)y, 63));
  MIX(vminq_u8(x, y)); MIX(vmaxq_u8(x, y)); MIX(vminq_s16(a, b)); MIX(vmaxq_s16(a, b)); MIX(vabsq_s16(a));
  MIX(vqaddq_u8(x, y)); MIX(vqsubq_u8(x, y)); MIX(vqaddq_s16(a, b)); MIX(vqsubq_s16(a, b));
  float32x4_t f = vcvtq_f32_s32((int32x4_t)x), g = vcvtq_f32_s32((int32x4_t)y);
  MIX(vminq_f32(f, g)); MIX(vmaxq_f32(f, g));
}

int main(void) {
  EACH(i, pool) pool[i] = edges[i % COUNT(edges)] + i * i * 37;
  for (int start = 0; start < 128; start += 8) memory(pool + start);
  report("memory");
  for (int start = 0; start < 128; start++) tables(pool + start);
  report("tables");
  for (int start = 0; start < 128; start++) arithmetic(pool + start);
  report("arithmetic");
}
