<?php
foreach (['{"a":[1,-0,1.5e2,12345678901234567890],"":{},"7":"\u00e9\ud83d\ude00\n"}', '[[1]]', '[[[]]]', '[1}', '[1,]', 'TRUE',
    '01', '"\ud83d"', "\"\xff\"", "\"\n\"", '"abc', '{"\u0000a":1}', ' null ', ''] as $text) {
    foreach ([false, true] as $associative) {
        echo str_replace("\0", '~', serialize(json_decode($text, $associative, 3))), ' ', json_last_error_msg(), "\n";
    }
}

enum Level: int { case High = 2; }
$cycle = new stdClass;
$cycle->self = $cycle;
$custom = new class implements JsonSerializable {
    function jsonSerialize(): mixed { return [Level::High, 2 => []]; }
};
$flagSets = [0, JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION | JSON_NUMERIC_CHECK | JSON_HEX_TAG,
    JSON_PRETTY_PRINT | JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE];
foreach ([[1.0, 1e25, '1e1', "</é\u{2028}😀\x01"], "a\xe2\x82b", NAN, $cycle, $custom, [[[[1]]]]] as $value) {
    foreach ($flagSets as $flags) {
        echo json_encode($value, $flags, 3), ' ', json_last_error_msg(), "\n";
    }
}
