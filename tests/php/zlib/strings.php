<?php
require __DIR__ . '/../pdo/attempt.inc';

mt_srand(7);
$text = '';
while (strlen($text) < 200000) $text .= mt_rand(0, 400) . ' bottles, ';
foreach ([-1, 0, 1, 5, 9] as $level) {
    $packed = [gzdeflate($text, $level), gzcompress($text, $level), gzencode($text, $level), zlib_encode($text, FORCE_GZIP, $level)];
    echo $level, ' ', implode(' ', array_map('crc32', $packed)), "\n";
    var_dump([gzinflate($packed[0]), gzuncompress($packed[1]), gzdecode($packed[2]), ...array_map('zlib_decode', $packed)] === array_fill(0, 7, $text));
}
attempt('empty', fn() => [gzdeflate(''), gzinflate(gzdeflate('')), gzinflate('')]);
attempt('level', fn() => gzencode('', 10));
attempt('encoding', fn() => zlib_encode('', 3));
attempt('limit', fn() => gzinflate('x', -1));
foreach ([1, 100, 900, 990, 1000] as $limit) attempt("limit $limit", fn() => strlen(gzuncompress(gzcompress(str_repeat('ab', 500)), $limit)));
attempt('cut', fn() => gzdecode(substr(gzencode($text), 0, -20)));
attempt('foreign', fn() => [gzuncompress('plain text'), zlib_decode('plain text'), gzuncompress(gzcompress('a') . 'extra')]);
attempt('version', fn() => ZLIB_VERNUM >> 8 === hexdec(implode(array_map('dechex', array_slice(explode('.', ZLIB_VERSION), 0, 2)))));

foreach ([[], ['level' => 1, 'memory' => 1], ['window' => 9], ['strategy' => ZLIB_HUFFMAN_ONLY], (object) ['dictionary' => ['bottles', '12']]] as $options) {
    foreach ([ZLIB_ENCODING_RAW, ZLIB_ENCODING_DEFLATE, ZLIB_ENCODING_GZIP] as $encoding) {
        [$deflate, $inflate, $packed, $unpacked] = [deflate_init($encoding, $options), inflate_init($encoding, $options), '', ''];
        foreach ([ZLIB_NO_FLUSH, ZLIB_PARTIAL_FLUSH, ZLIB_SYNC_FLUSH, ZLIB_FULL_FLUSH, ZLIB_BLOCK, ZLIB_FINISH] as $flush) {
            $packed .= $piece = deflate_add($deflate, substr($text, 0, 3000), $flush);
            $unpacked .= inflate_add($inflate, $piece);
        }
        echo shown([crc32($packed), crc32($unpacked), inflate_get_status($inflate), is_object($options) || inflate_get_read_len($inflate) === strlen($packed)]);
        echo inflate_add($inflate, deflate_add($deflate, $encoding === ZLIB_ENCODING_GZIP ? 'again' : '', ZLIB_FINISH)), "\n";
    }
}
$packed = deflate_add(deflate_init(ZLIB_ENCODING_DEFLATE, ['dictionary' => 'words']), 'words', ZLIB_FINISH);
attempt('no dictionary', fn() => inflate_add(inflate_init(ZLIB_ENCODING_DEFLATE), $packed));
attempt('wrong dictionary', fn() => inflate_add(inflate_init(ZLIB_ENCODING_DEFLATE, ['dictionary' => 'other']), $packed));
attempt('bad data', fn() => [inflate_add($inflate = inflate_init(ZLIB_ENCODING_GZIP), 'plain'), inflate_get_status($inflate)]);
foreach ([['level' => 10], ['memory' => 0], ['window' => 8], ['window' => 16], ['strategy' => 5], ['dictionary' => 1], ['dictionary' => ['']], ['dictionary' => ["\0"]]] as $options) {
    attempt('deflate ' . shown($options), fn() => deflate_init(ZLIB_ENCODING_GZIP, $options));
    attempt('inflate', fn() => inflate_init(ZLIB_ENCODING_GZIP, $options));
}
attempt('flush', fn() => deflate_add(deflate_init(FORCE_GZIP), '', 9));
attempt('new', fn() => new InflateContext);
attempt('clone', fn() => clone deflate_init(FORCE_GZIP));
