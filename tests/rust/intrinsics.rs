//! The vector intrinsics of x86-64, on operands that saturate and shift counts past the lanes' width.

fn main() {
    #[cfg(target_arch = "x86_64")]
    x86_64::run();
}

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::x86_64::*;
    use std::hint::black_box;
    use std::mem::transmute_copy;

    type Operand = [u128; 2];

    const OPERANDS: [Operand; 5] = [
        [0x8000_7fff_ffff_0001_0080_ff7f_8000_8000, 0x0123_4567_89ab_cdef_fedc_ba98_7654_3210],
        [0x3fc0_0000_c2f6_e979_4f00_0000_4020_0000, 0x8000_0000_0000_0000_7f80_0000_bf00_0000],
        [0x0f0e_8d0c_1b0a_0908_0000_0000_0000_0003, 7],
        [17, 1 << 32],
        [u128::MAX, 0],
    ];

    /// Prints what each intrinsic gives, with any constant arguments, for the named operands.
    macro_rules! show {
        ($operands:tt: $($name:ident $(<$constant:literal>)?)*) => {$(
            show!(@one $name $(<$constant>)? $operands);
        )*};
        (@one $name:ident $(<$constant:literal>)? ($($operand:ident),*)) => {
            // SAFETY: any bytes are a vector, and an operand has as many as the widest.
            let result = $name$(::<$constant>)?($(unsafe { transmute_copy(&$operand) }),*);
            println!("{} {result:?}", stringify!($name));
        };
    }

    #[target_feature(enable = "ssse3,sse4.1,aes,pclmulqdq")]
    fn narrow(x: Operand, y: Operand) {
        show!((x, y): _mm_packs_epi16 _mm_packs_epi32 _mm_packus_epi16 _mm_packus_epi32
            _mm_shuffle_epi8 _mm_madd_epi16 _mm_maddubs_epi16 _mm_sad_epu8 _mm_mulhi_epi16
            _mm_mulhi_epu16 _mm_mulhrs_epi16 _mm_avg_epu8 _mm_avg_epu16 _mm_sll_epi16 _mm_sll_epi32
            _mm_sll_epi64 _mm_srl_epi16 _mm_srl_epi32 _mm_srl_epi64 _mm_sra_epi16 _mm_sra_epi32
            _mm_min_ps _mm_max_ps _mm_min_pd _mm_max_pd _mm_aesenc_si128 _mm_aesenclast_si128
            _mm_aesdec_si128 _mm_aesdeclast_si128 _mm_clmulepi64_si128<0x10> _mm_adds_epi8
            _mm_subs_epu16 _mm_cmpgt_epi32 _mm_unpackhi_epi8 _mm_alignr_epi8<5> _mm_mul_epu32);
        show!((x): _mm_cvtps_epi32 _mm_cvttps_epi32 _mm_rcp_ps _mm_rsqrt_ps _mm_aesimc_si128
            _mm_aeskeygenassist_si128<0x1b> _mm_slli_epi16<3> _mm_srli_epi32<40> _mm_srai_epi16<20>
            _mm_movemask_epi8 _mm_movemask_ps _mm_movemask_pd _mm_abs_epi8 _mm_cvtepi8_epi32);
    }

    #[target_feature(enable = "avx2")]
    fn wide(x: Operand, y: Operand) {
        show!((x, y): _mm256_packs_epi16 _mm256_packus_epi32 _mm256_shuffle_epi8 _mm256_madd_epi16
            _mm256_sad_epu8 _mm256_mulhrs_epi16 _mm256_avg_epu8 _mm256_min_ps _mm256_max_pd
            _mm256_add_epi64 _mm256_cmpeq_epi8 _mm256_permute2x128_si256<0x21>);
        show!((x): _mm256_cvtps_epi32 _mm256_slli_epi64<9> _mm256_srai_epi32<33>
            _mm256_movemask_epi8 _mm256_movemask_ps _mm256_movemask_pd);
    }

    pub fn run() {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("aes")
            && is_x86_feature_detected!("pclmulqdq");
        assert!(has_all, "this processor lacks a feature that the test needs");
        for (x, y) in OPERANDS.iter().flat_map(|&x| OPERANDS.map(|y| black_box((x, y)))) {
            // SAFETY: the processor has the features.
            unsafe {
                narrow(x, y);
                wide(x, y);
            }
        }
    }
}
