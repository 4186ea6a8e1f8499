<?php
// Strings and lists keep their contents as they grow past a few megabytes, many at once.
$texts = array_fill(0, 18, '');
for ($step = 0; $step < 40; $step++) {
    foreach ($texts as $index => &$text) $text .= str_repeat(chr(65 + ($step + $index) % 26), 80_000);
}
unset($text);
echo crc32(implode(',', array_map(crc32(...), $texts))), "\n";
for ($texts = null, $list = []; count($list) < 600_000;) array_push($list, ...range(count($list), count($list) + 999));
echo array_sum($list), "\n";
