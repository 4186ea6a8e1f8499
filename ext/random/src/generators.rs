//! The seeded generators. Their states are open because scripts can serialize them.

const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twist {
    Correct,
    /// With the mistake that PHP made before 7.1.
    Legacy,
}

#[derive(Clone)]
pub struct MersenneTwister {
    pub words: [u32; WORDS],
    pub used: usize,
    pub twist: Twist,
}

impl MersenneTwister {
    pub fn new(seed: u32, twist: Twist) -> Self {
        let mut words = [seed; WORDS];
        for index in 1..WORDS {
            words[index] =
                (words[index - 1] ^ words[index - 1] >> 30).wrapping_mul(1_812_433_253).wrapping_add(index as u32);
        }
        let mut twister = Self { words, used: 0, twist };
        twister.reload();
        twister
    }

    fn reload(&mut self) {
        let (words, is_legacy) = (&mut self.words, self.twist == Twist::Legacy);
        let mut step = |index: usize, next: usize, far: usize| {
            let (upper, lower) = (words[index], words[next]);
            let mask = (if is_legacy { upper } else { lower } & 1).wrapping_neg();
            words[index] = words[far] ^ (upper & 0x8000_0000 | lower & 0x7FFF_FFFF) >> 1 ^ mask & 0x9908_B0DF;
        };
        (0..WORDS - MIDDLE).for_each(|index| step(index, index + 1, index + MIDDLE));
        (WORDS - MIDDLE..WORDS - 1).for_each(|index| step(index, index + 1, index + MIDDLE - WORDS));
        step(WORDS - 1, 0, MIDDLE - 1);
        self.used = 0;
    }

    #[inline]
    pub fn next_word(&mut self) -> u32 {
        if self.used >= WORDS {
            self.reload();
        }
        let mut word = self.words[self.used];
        self.used += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C_5680;
        word ^= word << 15 & 0xEFC6_0000;
        word ^ word >> 18
    }

    /// The biased scaling of `rand`, and of everything before PHP 7.1.
    pub fn scaled(&mut self, min: i64, max: i64) -> i64 {
        let fraction = f64::from(self.next_word() >> 1) / 2_147_483_648.0;
        min.wrapping_add(((max as f64 - min as f64 + 1.0) * fraction) as u64 as i64)
    }
}

#[derive(Clone)]
pub struct Pcg(pub u128);

impl Pcg {
    const MULTIPLIER: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;
    const INCREMENT: u128 = 0x5851_F42D_4C95_7F2D_1405_7B7E_F767_814F;

    pub fn new(seed: u128) -> Self {
        let mut generator = Self(Self::INCREMENT.wrapping_add(seed));
        generator.jump(1);
        generator
    }

    pub fn jump(&mut self, mut steps: u64) {
        let (mut multiplier, mut increment) = (Self::MULTIPLIER, Self::INCREMENT);
        while steps > 0 {
            if steps & 1 == 1 {
                self.0 = self.0.wrapping_mul(multiplier).wrapping_add(increment);
            }
            increment = increment.wrapping_mul(multiplier.wrapping_add(1));
            multiplier = multiplier.wrapping_mul(multiplier);
            steps >>= 1;
        }
    }

    pub fn next_word(&mut self) -> u64 {
        self.jump(1);
        ((self.0 >> 64) as u64 ^ self.0 as u64).rotate_right((self.0 >> 122) as u32)
    }
}

#[derive(Clone)]
pub struct Xoshiro(pub [u64; 4]);

impl Xoshiro {
    pub const JUMP: [u64; 4] =
        [0x180E_C6D3_3CFD_0ABA, 0xD5A6_1266_F0C9_392C, 0xA958_2618_E03F_C9AA, 0x39AB_DC45_29B1_661C];
    pub const LONG_JUMP: [u64; 4] =
        [0x76E1_5D3E_FEFD_CBBF, 0xC500_4E44_1C52_2FB3, 0x7771_0069_854E_E241, 0x3910_9BB0_2ACB_E635];

    /// Spreads the seed with SplitMix64.
    pub fn new(mut seed: u64) -> Self {
        Self([(); 4].map(|()| {
            seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let mixed = (seed ^ seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
            mixed ^ mixed >> 31
        }))
    }

    pub fn next_word(&mut self) -> u64 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, (b ^ d).rotate_left(45)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    pub fn jump(&mut self, polynomial: [u64; 4]) {
        let mut sum = [0; 4];
        for bit in 0..256 {
            if polynomial[bit / 64] >> (bit % 64) & 1 == 1 {
                sum = core::array::from_fn(|index| sum[index] ^ self.0[index]);
            }
            self.next_word();
        }
        self.0 = sum;
    }
}
