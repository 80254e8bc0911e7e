//! Written by ops/tables.py.

#![expect(clippy::approx_constant, reason = "they come with their rounding errors")]

use super::series::Coefficients;

/// `(e^x - 1 - x) / x^2`, for `x` from -0.348 to 0.348.
pub(crate) const EXP: Coefficients = Coefficients {
    single: &[
        0.5,
        0.1666666567325592,
        0.04166647791862488,
        0.008333568461239338,
        0.0013933770824223757,
        0.00019742162839975208,
    ],
    double: &[
        0.5000000000000006,
        0.16666666666666596,
        0.04166666666657267,
        0.008333333333385436,
        0.0013888888932872974,
        0.00019841269727796366,
        2.4801503695305207e-05,
        2.7557399300108614e-06,
        2.7626673887513866e-07,
        2.5056624500494173e-08,
    ],
};

/// `(sinh x - x) / x^3`, in `x^2`, for `x` from 0 to 0.348.
pub(crate) const SINH: Coefficients = Coefficients {
    single: &[0.1666666716337204, 0.008333191275596619, 0.0001995921484194696],
    double: &[
        0.16666666666666677,
        0.008333333333321402,
        0.0001984126988678674,
        2.7557243451196204e-06,
        2.510933443030422e-08,
    ],
};

/// `(cosh x - 1) / x^2`, in `x^2`, for `x` from 0 to 0.348.
pub(crate) const COSH: Coefficients = Coefficients {
    single: &[0.5, 0.04166645556688309, 0.0013935825554654002],
    double: &[
        0.5000000000000012,
        0.041666666666518686,
        0.0013888888946427922,
        2.4801490307187895e-05,
        2.7631226796911674e-07,
    ],
};

/// `(sin x - x) / x^3`, in `x^2`, for `x` from 0 to 0.8.
pub(crate) const SIN: Coefficients = Coefficients {
    single: &[-0.16666653752326965, 0.008332096971571445, -0.00019505858654156327],
    double: &[
        -0.16666666666666627,
        0.008333333333320843,
        -0.00019841269828395827,
        2.75573131630423e-06,
        -2.5050670630683813e-08,
        1.589151037884638e-10,
    ],
};

/// `(cos x - 1) / x^2`, in `x^2`, for `x` from 0 to 0.8.
pub(crate) const COS: Coefficients = Coefficients {
    single: &[-0.5, 0.04166664183139801, -0.0013887141831219196, 2.4414255676674657e-05],
    double: &[
        -0.5,
        0.041666666666666574,
        -0.001388888888886981,
        2.4801587286818784e-05,
        -2.755731358972169e-07,
        2.087562037768265e-09,
        -1.1354355014739089e-11,
    ],
};

/// `(ln(1 + x) - x) / x^2`, for `x` from -0.293 to 0.415.
pub(crate) const LOG: Coefficients = Coefficients {
    single: &[
        -0.49999988079071045,
        0.3333333730697632,
        -0.25001606345176697,
        0.20001228153705597,
        -0.1660795360803604,
        0.14195586740970612,
        -0.13266178965568542,
        0.1282668262720108,
        -0.07470660656690598,
    ],
    double: &[
        -0.5000000000000004,
        0.33333333333332926,
        -0.24999999999973288,
        0.20000000000120155,
        -0.16666666671514596,
        0.14285714275534678,
        -0.12499999594566333,
        0.11111111329896953,
        -0.10000018413051875,
        0.090909202378385,
        -0.08332848229072685,
        0.07691562488339958,
        -0.0715027114602849,
        0.0668464558529726,
        -0.06190239890210362,
        0.056648393662540264,
        -0.057053741568267716,
        0.06529595433834007,
        -0.05931905577622038,
        0.025522430268704495,
    ],
};

/// `(atan x - x) / x^3`, in `x^2`, for `x` from 0 to 0.501.
pub(crate) const ATAN: Coefficients = Coefficients {
    single: &[
        -0.3333323895931244,
        0.19994357228279114,
        -0.14176173508167267,
        0.10164020955562592,
        -0.05137067660689354,
    ],
    double: &[
        -0.33333333333333026,
        0.1999999999991108,
        -0.1428571427689962,
        0.11111110676354706,
        -0.0909089656092658,
        0.07692077635786927,
        -0.06663838732526076,
        0.05858434884109267,
        -0.05122411157099941,
        0.04187173840469677,
        -0.027439317854471214,
        0.010116065135504492,
    ],
};

/// `ln 2` and its rounding error.
pub(crate) const LN_2: Coefficients = Coefficients {
    single: &[0.6931471824645996, -1.9046542121259336e-09],
    double: &[0.6931471805599453, 2.3190468138462996e-17],
};

/// `1 / ln 2` and its rounding error.
pub(crate) const LOG2_E: Coefficients = Coefficients {
    single: &[1.4426950216293335, 1.925963033500011e-08],
    double: &[1.4426950408889634, 2.0355273740931033e-17],
};

/// `1 / ln 10` and its rounding error.
pub(crate) const LOG10_E: Coefficients = Coefficients {
    single: &[0.4342944920063019, -1.0103049952192578e-08],
    double: &[0.4342944819032518, 1.098319650216765e-17],
};

/// `ln 2 / ln 10` and its rounding error.
pub(crate) const LOG10_2: Coefficients = Coefficients {
    single: &[0.3010300099849701, -1.432098883924482e-08],
    double: &[0.3010299956639812, -2.8037281277851704e-18],
};

/// `pi / 2` and its rounding error.
pub(crate) const HALF_PI: Coefficients = Coefficients {
    single: &[1.5707963705062866, -4.371138828673793e-08],
    double: &[1.5707963267948966, 6.123233995736766e-17],
};

/// `2 / pi` and its rounding error.
pub(crate) const PER_HALF_PI: Coefficients = Coefficients {
    single: &[0.6366197466850281, 2.5682552973194106e-08],
    double: &[0.6366197723675814, -3.935735335036497e-17],
};

/// `pi / (2 ln 2)` and its rounding error.
pub(crate) const HALF_PI_OVER_LN_2: Coefficients = Coefficients {
    single: &[2.2661800384521484, 3.2461446863862875e-08],
    double: &[2.266180070913597, -1.7290587296149343e-16],
};

/// `2 ln 2 / pi` and its rounding error.
pub(crate) const LN_2_OVER_HALF_PI: Coefficients = Coefficients {
    single: &[0.44127118587493896, 1.4430364458917211e-08],
    double: &[0.4412712003053032, -1.4923443078826813e-17],
};

/// `ln 2` in two pieces, the first so short that its multiples are exact without fma.
pub(crate) const SHORT_LN_2: Coefficients = Coefficients {
    single: &[0.693145751953125, 1.428606765330187e-06],
    double: &[0.6931471805601177, -1.7239444525614835e-13],
};

/// `pi / 4` in two pieces, the first so short that its multiples are exact without fma.
pub(crate) const SHORT_QUARTER_PI: Coefficients = Coefficients {
    single: &[0.785398006439209, 1.5695823663008923e-07],
    double: &[0.7853981633974483, 3.061616997868383e-17],
};

/// `pi / 2` in four pieces, for Cody and Waite's reduction.
pub(crate) const QUADRANT_E: Coefficients = Coefficients {
    single: &[
        1.57080078125,
        -4.470348358154297e-06,
        1.5890691429376602e-08,
        2.5633440682570896e-12,
    ],
    double: &[
        1.5707963267341256,
        6.077105485502443e-11,
        -4.9789962502207207e-17,
        -2.940788670387328e-27,
    ],
};

/// `pi / (2 ln 2)` in four pieces, for Cody and Waite's reduction.
pub(crate) const QUADRANT_2: Coefficients = Coefficients {
    single: &[2.2666015625, -0.0004215240478515625, 3.2465322874486446e-08, -3.874407305398675e-12],
    double: &[
        2.2661800710484385,
        -1.3484169336663854e-10,
        4.9138731962426474e-17,
        1.1113958995685504e-27,
    ],
};

/// `1 / (2 pi)` in base 2^32, starting with its integer part.
pub(crate) const TURNS_E: [u32; 39] = [
    0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea,
    0xf7aef158, 0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf, 0xba208d7d,
    0x4baed121, 0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e, 0xc7fe25ff,
    0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b, 0x5d49eeb1,
    0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11, 0xbf1edaea,
];

/// `ln 2 / (2 pi)` in base 2^32, starting with its integer part.
pub(crate) const TURNS_2: [u32; 39] = [
    0x00000000, 0x1c3dc98f, 0x7e969bbb, 0x2d82160b, 0x957fbcf7, 0x6384efb3, 0x4752570d, 0x875c804e,
    0xbaa7e3f2, 0x9dba19bf, 0x26d22f92, 0x057d72db, 0xf62fb884, 0x40e536cc, 0x0835bad4, 0x8c3fea6b,
    0xa432f1cd, 0x544d633b, 0x59f036cf, 0x1243456f, 0x76468a7d, 0x5a0900ab, 0xd7a3e708, 0xeffc572f,
    0x1c7c17fb, 0x7f82ec18, 0x8aa323d9, 0xdcc27116, 0x9d408a0a, 0xbab43090, 0xd71549ee, 0xdd67cd17,
    0x8b418a3a, 0x2c6958e8, 0x94f98a46, 0x3a97ff6a, 0xfab0351e, 0x73fb6c6d, 0xbf1e2d0e,
];
