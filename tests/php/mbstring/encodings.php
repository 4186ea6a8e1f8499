<?php
require __DIR__ . '/../strings/report.inc';

error_reporting(E_ALL & ~E_DEPRECATED);
set_error_handler(null);
$bytes = ['a', '~', '\\', "\n", '0!', '$"', "\x80", "\x81", "\x8E", "\x8F", "\xA1", "\xA4", "\xB0", "\xE0", "\xF9", "\xFF", "\x81\x30", "\x90\x30", "\xD8", "\xDC", "\0",
    "\e", "\e\$B", "\e(B", "\e(I", "\e(J", "\e\$(D", "\e\$(Q", "\x0E", "\x0F", '~{', '~}', "\e\$G", '+', '&', '-', 'AOk'];
$characters = ['a', '~', '\\', '¥', 'é', 'Я', '€', 'あ', 'ｶ', 'ﾞ', '亜', '丂', '中', '가', '①', '𠂉', 'か゚', "#\u{20E3}", '☀', "\u{E000}", "\xFF"];
foreach (array_slice(mb_list_encodings(), 4) as $name) {
    if (preg_match('/^(ISO-8859|KOI|Windows|CP8)/', $name) && $name !== 'ISO-8859-9') {
        continue;
    }
    mt_srand(1);
    ob_start();
    for ($call = 0; $call < (getenv('SAMPLES') ? 150 : 12); $call++) {
        mb_substitute_character(str_starts_with($name, 'SJIS-M') || $name === 'ISO-2022-KR' ? 63 : pick(63, 0x3013, 'long', 'none'));
        $noise = text(5, ...$bytes);
        $text = text(5, ...($name === 'ISO-2022-KR' ? ['a', 'あ', '中', '가'] : $characters));
        $written = mb_convert_encoding($text, $name, 'UTF-8');
        echo $name, ' ', bin2hex($noise), ' ', shown([mb_convert_encoding($noise, 'UTF-8', $name), mb_check_encoding($noise, $name), mb_str_split($noise, 2, $name)]), "\n";
        echo $name, " $text ", shown([$written, mb_strlen($written, $name), mb_substr($written, 1, 2, $name), mb_strtoupper($written, $name)]), "\n";
    }
    echo getenv('SAMPLES') ? ob_get_clean() : "$name " . md5(ob_get_clean()) . "\n";
}

mb_substitute_character(63);
foreach (['SJIS', 'EUC-JP', 'GB18030', 'UTF-16LE', 'UTF-8', 'UCS-2', 'ISO-2022-JP'] as $name) {
    $written = mb_convert_encoding('aあ丂𠂉 中b', $name, 'UTF-8');
    sample('mb_strcut', fn() => [$written, mt_rand(-3, 14), pick(null, mt_rand(-3, 14)), $name]);
}
foreach (['BASE64', 'Quoted-Printable', 'UUENCODE', 'HTML-ENTITIES'] as $name) {
    sample('mb_convert_encoding', fn() => [text(40, 'text ', 'é', '€', '亜', "\n", '=', '&'), $name, 'UTF-8']);
}
sample('mb_convert_encoding', fn() => [text(6, 'YW', '=4', '1', "=\n", '&eacute;', '&#x', ';', '&', "begin 0 f\n#0V%T\n"), 'UTF-8', pick('BASE64', 'qprint', 'HTML')]);
sample('mb_strwidth', fn() => [mb_chr(pick(mt_rand(0x1100, 0xD7FF), mt_rand(0x16FE0, 0x1FBFF)))]);
sample('mb_decode_mimeheader', fn() => [text(4, 'a', ' ', "\r\n ", '=?UTF-8?B?w6k=?=', '=?utf-8?q?=C3=A9_?=', '=?none?B?YQ?=', 'é') . pick('', '=?UTF-8?B?w!6k')]);
sample('mb_detect_encoding', fn() => [
    mb_convert_encoding(text(6, 'plain ', 'été', 'あいう', '日本語', 'Привет', '가나'), pick('UTF-8', 'SJIS', 'EUC-JP', 'JIS', 'ISO-8859-1', 'KOI8-R', 'UTF-16BE'), 'UTF-8'),
    pick('UTF-8,SJIS,EUC-JP,JIS', 'ISO-8859-1,UTF-8,KOI8-R', 'ASCII,UTF-16BE,UTF-16LE', 'UTF-8', mb_list_encodings()), pick(true, false),
]);
sample('mb_convert_kana', fn() => [text(12, 'a', '1', '!', '"', '\\', ' ', 'Ａ', '１', '！', '　', '￥', '’', 'ｶ', 'ｳ', 'ﾊ', 'ﾞ', 'ﾟ', 'ｰ', 'ガ', 'ヴ', 'ヰ', 'ぱ', 'ゝ', '。'), text(3, ...str_split('AaRrNnSsKkHhMmCcVV'))]);
