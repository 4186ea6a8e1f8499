<?php
// Writes common-characters.bin: a bit for each code point below U+10000, set if mb_detect_encoding takes it for common.
// Run it on PHP itself. A character in UTF-7 beats the same bytes as ASCII only if it is common.

$bits = str_repeat("\0", 8192);
foreach (range(0, 0xFFFF) as $code) {
    $bytes = '+' . rtrim(base64_encode(pack('n', $code)), '=');
    if (mb_detect_encoding($bytes, ['ASCII', 'UTF-7'], true) === 'UTF-7') {
        $bits[$code >> 3] = chr(ord($bits[$code >> 3]) | 1 << ($code & 7));
    }
}
file_put_contents(__DIR__ . '/common-characters.bin', $bits);

// Also wide-characters.bin: the code points at which mb_strwidth's answer changes, as little-endian words.
[$edges, $width] = ['', 1];
foreach (range(0, 0x3FFFF) as $code) {
    if (mb_strwidth(pack('N', $code), 'UCS-4BE') !== $width) {
        [$edges, $width] = [$edges . pack('V', $code), 3 - $width];
    }
}
file_put_contents(__DIR__ . '/wide-characters.bin', $edges);
