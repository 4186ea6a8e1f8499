<?php
require __DIR__ . '/../strings/report.inc';

each_call('mb_list_encodings mb_internal_encoding mb_http_output mb_http_input mb_detect_order mb_language mb_substitute_character mb_regex_encoding', []);
each_call('mb_encoding_aliases mb_preferred_mime_name', 'sjis-win', 'UTF7-IMAP', 'html', 'html', 'none');
each_call('mb_chr', [0x3042, 'EUC-JP'], [0xD800, 'UCS-2'], [0xD800], [0x100, 'ASCII'], [65, 'JIS']);
each_call('mb_lcfirst mb_ltrim mb_rtrim', "ÉA\u{3000}", " É ");
each_call('mb_strrichr mb_substr_count', ['aÉbéc', 'é']);
each_call('mb_decode_numericentity', ['&#233;&#x3042&#65;', [0x80, 0xFFFF, 0, 0xFFFF]], ['&#99999999;', [0, 0x7FFFFFFF, 0, -1], 'UCS-4']);
each_call('mb_language', 'zh-cn', [], 'none', [], 'ja');
each_call('mb_detect_order', 'auto', [], '"ASCII, UTF-8"', [], 'pass');
foreach (['substitute_character' => '0x3013', 'detect_order' => 'none', 'http_input' => 'SJIS,EUC-JP', 'http_output' => 'none'] as $name => $value) {
    each_call('ini_set', ["mbstring.$name", $value]);
}
each_call('mb_http_input', 'I', 'l', 'G', 'x');
echo shown([mb_parse_str('%83%5B=%82%A0&list[]=%83%5D', $fields), $fields, mb_http_input()]), "\n";
each_call('mb_get_info', [], 'LANGUAGE', 'none');

$inner = ["\xE9"];
$mixed = [&$inner, (object) ['name' => "\xE8"], 5];
echo shown([mb_convert_variables('UTF-8', 'ASCII,ISO-8859-1', $mixed), $inner, (array) $mixed[1]]), "\n";

each_call('mb_http_output', 'EUC-JP', 'none');
ob_start();
ob_start('mb_output_handler', 1);
echo 'あ', 'い';
ob_end_flush();
echo bin2hex(ob_get_clean()), "\n";

each_call('mb_regex_set_options', 'xilj', 'e', 'b', []);
each_call('mb_ereg_replace', ['a\{2\}', '-', 'aaa']);
mb_regex_set_options('pr');
each_call('mb_eregi', ['É', 'é'], ['(', 'a']);
each_call('mb_eregi_replace', ['(?<vowel>É)', '[\k<vowel>\1]', 'été']);
echo mb_ereg_replace_callback('\p{Hiragana}+', fn($groups) => mb_strlen($groups[0]), 'aあいb'), "\n";
mb_ereg_search_init('one two', '(\w)\w+');
each_call('mb_ereg_search_setpos', -3, 9);
each_call('mb_ereg_search mb_ereg_search_getregs', []);
each_call('mb_regex_encoding', 'CP932', [], 'UCS-2');
each_call('mb_split', ['\\\\', "\x95\x5C\\a"]);
echo preg_match('/^6\.\d+\.\d+$/', MB_ONIGURUMA_VERSION), "\n";

$script = 'mb_send_mail("to@example.org", "héllo", "bödy"); mb_language("ja");'
    . 'mb_send_mail("to@example.org", "日本", "日本", ["X-Tag" => "y", "content-type" => "text/plain; charset=\"EUC-JP\""]);'
    . 'mb_send_mail("to@example.org", "plain", "é", "Content-Transfer-Encoding: base64\r\nMIME-Version: 1.0\r\n");';
echo shown(shell_exec(escapeshellarg(PHP_BINARY) . ' -n -d sendmail_path="cat -u" -r ' . escapeshellarg($script))), "\n";
