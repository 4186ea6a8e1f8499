<?php
require __DIR__ . '/../strings/report.inc';

ob_start();
each_call('iconv_set_encoding', ['output_encoding', 'EUC-JP'], ['none', 'UTF-8']);
each_call('iconv_get_encoding', [], 'output_encoding', 'none');
ob_start();
ob_start('ob_iconv_handler');
echo 'あ';
ob_end_flush();
echo bin2hex(ob_get_clean()), "\n";
ob_end_flush();

each_call('iconv', ['UTF-8', 'UTF-16', 'é'], ['UTF-8', 'CP1250', 'Łódź'], ['MACINTOSH', 'UTF-8', "\x8E"], ['CP437', 'UTF-8', "\xC9\xCD"], ['CP1252', 'UTF-8', "\x81"],
    ['UTF-8', 'UTF-8//IGNORE', "a\xFFb"], ['UTF-8', 'UTF-8//IGNORE', "a\xC3"], ['EUC-JP', 'UTF-8', "\xA4"], ['EUC-JP', 'UTF-8', "\xA4a"], ['UTF-8', 'ASCII', 'é'], ['none', 'UTF-8', '']);
each_call('iconv_strlen', 'été', "\xE9", ["\xA4\xA2", 'EUC-JP'], ['', str_repeat('x', 64)]);
each_call('iconv_strpos iconv_strrpos', ['été', 'é'], ['été', 'x'], ['été', '']);

$pieces = ['Subject:', 'word', ' ', '  ', "\r\n ", "\n", '=', '=?', '=?UTF-8?B?w6k=?=', '=?ISO-8859-1*fr?q?=E9_?=', '=?none?Q?a?=', '=?UTF-8?X?a?=', '=?UTF-8?Q?a?b'];
sample('iconv_mime_decode', fn() => [pick(...$pieces) . pick(' ', "\r\n ", ' x ') . pick(...$pieces), mt_rand(0, 3)]);
each_call('iconv_mime_decode_headers', "A: =?UTF-8?B?w6k=?=\r\n more\r\nB: 1\r\nB: 2\r\n\r\nC: body");
sample('iconv_mime_encode', fn() => ['Subject', text(25, 'a', ' ', 'あ', '='), [
    'scheme' => 'B', 'output-charset' => pick('UTF-8', 'ISO-2022-JP'), 'line-length' => mt_rand(20, 80),
]]);
sample('iconv_mime_encode', fn() => ['Subject', text(25, 'a', ' ', 'あ', '='), ['scheme' => 'Q', 'line-length' => mt_rand(60, 80)]]);

foreach (['UTF-8/UTF-16', 'UTF-8.ISO-2022-JP', 'UTF-8/ASCII', 'UTF-8/none'] as $pair) {
    $stream = fopen('php://output', 'w');
    ob_start();
    stream_filter_append($stream, "convert.iconv.$pair");
    array_map(fn($piece) => fwrite($stream, $piece), $pair === 'UTF-8/ASCII' ? ['é'] : ["a\xE3", "\x81\x82\nb"]);
    fclose($stream);
    echo shown(ob_get_clean()), "\n";
}
echo file_get_contents('php://filter/read=convert.iconv.ISO-2022-JP.UTF-8/resource=data:,%1B$B$%22%1B(B'), "\n";
