<?php
require __DIR__ . '/report.inc';

sample('hebrev', fn() => [text(14, "\xE0", "\xE1\xE2", 'a', 'bc', ' ', "\n", '(', '.', '-', '/'), mt_rand(-1, 6)]);
each_call('nl_langinfo', ABDAY_2, DAY_7, ABMON_12, MON_1, PM_STR, D_T_FMT, ERA, ERA_T_FMT, RADIXCHAR, GROUPING, CRNCYSTR, FRAC_DIGITS, YESEXPR, NOSTR, -5);
each_call('setlocale', [LC_ALL, 'C'], [LC_ALL, ['none', 'POSIX']], [LC_TIME, 'none']);
each_call('nl_langinfo', CODESET);
each_call('localeconv', []);
each_call('strcoll', ['a', 'a']);
each_call('printf', ['%05.1f|%s ', 2.55, 'x'], '%d');
each_call('vprintf', ['%2$s%1$s ', ['a', 'b']], ['%d', []]);
each_call('crc32', '', 'The quick brown fox');
each_call('chop lcfirst strtolower utf8_decode utf8_encode convert_uudecode', "ABC \xC3\xA9 \n", "#86)C\n`\n");
each_call('get_html_translation_table', [], [HTML_SPECIALCHARS, ENT_NOQUOTES]);
each_call('strchr', ['a@b', '@'], ['a@b', '@', true]);
var_dump(strlen(uniqid()), strlen(uniqid('p', true)), uniqid() !== uniqid());

sample('crypt', fn() => [text(12, 'a', 'Z', "\xC3", '9', "\xFF"), pick('', '_J...', '_....', '_/...') . text(5, 'a', '.', 'Z', '9', 'q', '/', 'r')]);
each_call('crypt', ['x', 'a:'], ["\xA3", '$2x$04$abcdefghijklmnopqrstuv'], ["\xFF\xFF\xA3", '$2a$04$abcdefghijklmnopqrstuv']);

ini_set('url_rewriter.tags', 'a=href,form=');
ini_set('url_rewriter.hosts', 'example.com');
var_dump(output_add_rewrite_var('a b', '<"&>'), output_add_rewrite_var('n', '1'), ob_list_handlers());
echo <<<'PAGE'
    <a href="x?y=1#top"> <A class=b HREF = '#top'> <a href=//example.com> <a href="mailto:a@example.com"> <img src="x">
    <a href="https://other.example/"> <a title="a>b" href=x> <form action="/go"/> <form action="//other.example/"> a < b

    PAGE;
ob_flush();
var_dump(output_reset_rewrite_vars());
echo '<a href="plain">', "\n";
