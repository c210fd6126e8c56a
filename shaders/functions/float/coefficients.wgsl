// Written by scripts/coefficients.py.
// The f64 series are loops, because an emulated operation is a lot of code to repeat.

const ONE_THIRD = 0.3333333333333333;
const TWO_THIRDS = 0.6666666666666666;
const SQRT_HALF = 0.7071067811865476;
const PI = 3.141592653589793;
const TWO_OVER_PI = 0.6366197723675814;
const LN_2 = 0.6931471805599453;
const LOG2_E = 1.4426950408889634;
const LOG10_E = 0.4342944819032518;

// Each first part has at most half the digits, so its product with another such is exact.
const LN_2_f32 = Twofold_f32(0.69311523, 3.1946183e-05);
const LOG2_E_f32 = Twofold_f32(1.4428711, -0.00017605285);
const LOG10_2_f32 = Twofold_f32(0.3010254, 4.605039e-06);
const LOG10_E_f32 = Twofold_f32(0.43432617, -3.168997e-05);
const QUARTER_PI_f32 = Twofold_f32(0.7854004, -2.2272275e-06);
const HALF_PI_f32 = array<f32, 4>(
    1.5708008, -4.4703484e-06, 1.5890691e-08, 2.563344e-12,
);
const QUARTER_PI_BITS_f32 = 0xc90fdaa2u;
const TWO_OVER_PI_BITS_f32 = array<u32, 9>(
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab,
);

// Each first part has at most half the digits, so its product with another such is exact.
const LN_2_f64 = Twofold_f64(0.6931471824645996, -1.904654299957768e-09);
const LOG2_E_f64 = Twofold_f64(1.4426950514316559, -1.0542692476429138e-08);
const LOG10_2_f64 = Twofold_f64(0.3010299950838089, 5.801722962879576e-10);
const LOG10_E_f64 = Twofold_f64(0.4342944845557213, -2.6524694553078553e-09);
const QUARTER_PI_f64 = Twofold_f64(0.7853981703519821, -6.954533807083558e-09);
const HALF_PI_f64 = array<f64, 4>(
    1.5707963407039642, -1.3909067564377153e-08, -4.97899623147991e-17, -1.9034889620193266e-25,
);
const QUARTER_PI_BITS_f64 = 0xc90fdaa22168c234lu;
const TWO_OVER_PI_BITS_f64 = array<u32, 39>(
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
);

// (e^x - 1 - x) / x².
fn exp_series_f32(x: f32) -> f32 {
    var sum = f32(0.00019899577);
    sum = fma(sum, x, 0.0013934666);
    sum = fma(sum, x, 0.008333301);
    sum = fma(sum, x, 0.041666456);
    sum = fma(sum, x, 0.16666667);
    sum = fma(sum, x, 0.5);
    return sum;
}
fn exp_series_f64(x: f64) -> f64 {
    var sum = f64(2.0924395459525785e-09);
    var terms = array<f64, 10>(
        2.5106419216234764e-08, 2.7557247094419095e-07, 2.755725247844592e-06,
        2.4801587350585186e-05, 0.00019841269877150675, 0.0013888888888874294, 0.008333333333325461,
        0.041666666666666685, 0.1666666666666667, 0.5,
    );
    for (var n = 0; n < 10; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// (2 atanh s - 2s - ⅔s³) / s⁵, where x is s².
fn log_series_f32(x: f32) -> f32 {
    var sum = f32(0.19125734);
    sum = fma(sum, x, 0.22204567);
    sum = fma(sum, x, 0.28571534);
    sum = fma(sum, x, 0.4);
    return sum;
}
fn log_series_f64(x: f64) -> f64 {
    var sum = f64(0.11730107861935815);
    var terms = array<f64, 7>(
        0.11705571895672462, 0.13334829573906745, 0.15384594503809884, 0.18181818339697634,
        0.22222222221636845, 0.28571428571429397, 0.4,
    );
    for (var n = 0; n < 7; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// (sin r - r) / r³, where x is r².
fn sin_series_f32(x: f32) -> f32 {
    var sum = f32(-0.00019586606);
    sum = fma(sum, x, 0.008332742);
    sum = fma(sum, x, -0.16666664);
    return sum;
}
fn sin_series_f64(x: f64) -> f64 {
    var sum = f64(1.591741283670716e-10);
    var terms = array<f64, 5>(
        -2.5051121875169604e-08, 2.755731605459391e-06, -0.0001984126983666588,
        0.008333333333330887, -0.16666666666666666,
    );
    for (var n = 0; n < 5; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// (cos r - 1 + r²/2) / r⁴, where x is r².
fn cos_series_f32(x: f32) -> f32 {
    var sum = f32(2.4546654e-05);
    sum = fma(sum, x, -0.0013888297);
    sum = fma(sum, x, 0.041666664);
    return sum;
}
fn cos_series_f64(x: f64) -> f64 {
    var sum = f64(-1.1382184214477387e-11);
    var terms = array<f64, 5>(
        2.087614003139097e-09, -2.755731724172776e-07, 2.48015872987077e-05, -0.0013888888888887359,
        0.041666666666666664,
    );
    for (var n = 0; n < 5; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// (atan r - r) / r³, where x is r².
fn atan_series_f32(x: f32) -> f32 {
    var sum = f32(0.04216338);
    sum = fma(sum, x, -0.08230208);
    sum = fma(sum, x, 0.11005841);
    sum = fma(sum, x, -0.14279719);
    sum = fma(sum, x, 0.19999874);
    sum = fma(sum, x, -0.33333334);
    return sum;
}
fn atan_series_f64(x: f64) -> f64 {
    var sum = f64(-0.009168628286889866);
    var terms = array<f64, 12>(
        0.024938415868566554, -0.03802360503496966, 0.04626472663455896, -0.052397443304016064,
        0.05879524867931303, -0.06666430302152679, 0.07692294358419316, -0.09090908605577155,
        0.11111111100556324, -0.1428571428559464, 0.19999999999999465, -0.3333333333333333,
    );
    for (var n = 0; n < 12; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// erf(r) / r - 1, where x is r².
fn erf_series_f32(x: f32) -> f32 {
    var sum = f32(7.875875e-05);
    sum = fma(sum, x, -0.00080168643);
    sum = fma(sum, x, 0.0051890872);
    sum = fma(sum, x, -0.026854211);
    sum = fma(sum, x, 0.11283594);
    sum = fma(sum, x, -0.37612626);
    sum = fma(sum, x, 0.12837917);
    return sum;
}
fn erf_series_f64(x: f64) -> f64 {
    var sum = f64(-7.795898826998503e-10);
    var terms = array<f64, 11>(
        1.3720064546775592e-08, -1.620848380187118e-07, 1.6447424703317288e-06,
        -1.4924736907419654e-05, 0.00012055294904839707, -0.0008548325975389692,
        0.0052239776071164225, -0.02686617064323777, 0.11283791670945006, -0.37612638903183543,
        0.12837916709551256,
    );
    for (var n = 0; n < 11; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// (1 + 2r) e^(r²) erfc r - 1, where x is (r - 2) / (r + 2).
fn erfc_series_f32(x: f32) -> f32 {
    var sum = f32(0.00029292388);
    sum = fma(sum, x, -0.0003510215);
    sum = fma(sum, x, -0.0015394823);
    sum = fma(sum, x, 0.0012482267);
    sum = fma(sum, x, 0.008749683);
    sum = fma(sum, x, -0.008033032);
    sum = fma(sum, x, -0.05422361);
    sum = fma(sum, x, 0.16405144);
    sum = fma(sum, x, -0.16603023);
    sum = fma(sum, x, -0.09276383);
    sum = fma(sum, x, 0.27697837);
    return sum;
}
fn erfc_series_f64(x: f64) -> f64 {
    var sum = f64(-1.0675763400015338e-07);
    var terms = array<f64, 23>(
        2.0073489013962338e-07, 3.3169862835775436e-07, -4.037612185221477e-07,
        -9.475378434668747e-07, -5.615302145148527e-07, 1.5279320912842287e-06,
        5.158178477303354e-06, 3.7155502025369478e-06, -1.3473633194434117e-05,
        -3.642748771926798e-05, -1.5133856681152165e-06, 0.0001510402656480756,
        0.00020636762224608704, -0.00045434098281577073, -0.0014568139762990166,
        0.0012713389777962863, 0.008722653876911924, -0.008034015082916242, -0.05422000099206205,
        0.1640512800334513, -0.16603039761528918, -0.09276382658574606, 0.27697838155252874,
    );
    for (var n = 0; n < 23; n++) { sum = sum * x + terms[n]; }
    return sum;
}

// For fast mode, erf(r) / r, where x is r² and at most 16.
fn erf_quotient_f32(x: f32) -> f32 {
    var top = f32(8.085055e-06);
    top = fma(top, x, 0.00044109276);
    top = fma(top, x, 0.0041896105);
    top = fma(top, x, 0.056070425);
    top = fma(top, x, 0.18986);
    top = fma(top, x, 1.1283792);
    var bottom = f32(3.3016534e-07);
    bottom = fma(bottom, x, 8.183436e-05);
    bottom = fma(bottom, x, 0.0014505248);
    bottom = fma(bottom, x, 0.01633457);
    bottom = fma(bottom, x, 0.11688263);
    bottom = fma(bottom, x, 0.5015942);
    bottom = fma(bottom, x, 1.0);
    return top / bottom;
}
