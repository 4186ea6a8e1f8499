<?php
function show(string $label, callable $action): void
{
    try {
        echo $label, ' ', json_encode($action()), "\n";
    } catch (ValueError $error) {
        echo $label, ' ', $error->getMessage(), "\n";
    }
}

foreach ([Normalizer::NFC, Normalizer::NFD, Normalizer::NFKC, Normalizer::FORM_KD, 99] as $form) {
    show("form $form", fn() => [normalizer_normalize("é e\u{301} ﬁ 한", $form), Normalizer::isNormalized('é', $form), Normalizer::normalize("\xFF", $form)]);
}
show('normal', fn() => [normalizer_is_normalized('plain'), normalizer_is_normalized("\xFF")]);

$text = "aE\u{301}\r\n🇳🇿👩‍👧aéz";
show('length', fn() => array_map(grapheme_strlen(...), [$text, '', "\xFF"]));
show('split', fn() => [grapheme_str_split($text, 3), grapheme_str_split('')]);
foreach ([[1, 2], [-3, null], [2, -4], [20, 1], [-20, 1], [3, -20], [0, 0]] as [$offset, $length]) {
    show('substr', fn() => grapheme_substr($text, $offset, $length));
}
foreach (['grapheme_strpos', 'grapheme_stripos', 'grapheme_strrpos', 'grapheme_strripos'] as $find) {
    show($find, fn() => [$find($text, 'é'), $find($text, 'a', 1), $find($text, 'a', -4), $find($text, 'E'), $find($text, ''), $find($text, '👧')]);
    show($find, fn() => $find($text, 'a', 99));
}
show('strstr', fn() => [grapheme_strstr($text, 'é'), grapheme_stristr($text, 'é', true), grapheme_strstr($text, 'x'), grapheme_strstr('caffè latte', 'è')]);
foreach ([[2, GRAPHEME_EXTR_COUNT, 0], [3, GRAPHEME_EXTR_MAXBYTES, 0], [3, GRAPHEME_EXTR_MAXCHARS, 1], [1, 0, 7], [1, 0, -1], [1, 0, 99]] as [$size, $type, $offset]) {
    show('extract', fn() => [grapheme_extract($text, $size, $type, $offset, $next), $next]);
}
