<?php
require __DIR__ . '/../strings/report.inc';

$subject = fn() => text(30, 'word ', 'word ', 'x', 'é', '日本');
sample('mb_encode_mimeheader', fn() => [$subject(), 'UTF-8', pick('B', 'Q'), "\n", pick(0, 9)]);
sample('iconv_mime_encode', fn() => ['Subject', 'é' . $subject(), ['scheme' => pick('B', 'Q')]]);
$header = fn() => 'Subject: ' . text(4, '=?UTF-8?B?w6k=?= ', "=?iso-8859-1?q?=E9_a?=\r\n ", 'plain ') . 'end';
sample('mb_decode_mimeheader iconv_mime_decode', fn() => [$header()]);
each_call('iconv_mime_decode_headers', "To: a\r\nTo: b,\r\n c\r\nSubject: =?UTF-8?B?w6k=?=\r\n\r\nBody: no");
