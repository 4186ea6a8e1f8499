<?php
require __DIR__ . '/../strings/report.inc';

putenv('PLACE=home');
foreach ([INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED] as $mode) {
    $text = "\u{FEFF}; note\r\na = On ; why\r\nb=\"x;\\\"y\" 'z'\r\n[one]\rc[]=YES\nc[k]=none\nd=E_ALL & ~(1|2)\ne=\${PLACE}/\${NONE:-else}\nf=007\ng=-1\nh=1.5";
    echo outcome('parse_ini_string', $text, true, $mode), "\n";
}
each_call('parse_ini_string', "a=1\r\nb=2\r\nc=(", "a=\"\n\n", "on=1", "[a", "a[b=1", "a=b=c", "a=yes no", "a=\${");
sample('parse_ini_string', fn() => [
    text(9, 'a', 'k=', "\nk=", "\r\n", ' ', "\t", '1', '.', '-', 'on', 'null', 'E_ALL', '"', "'", ';', '[', ']', '|', '~', '(', ')', '$', '${PLACE}', '\\', '='),
    pick(true, false),
    mt_rand(0, 2),
]);
$file = tempnam(sys_get_temp_dir(), 'ini');
file_put_contents($file, "[s]\nsize=128m\n");
echo shown(parse_ini_file($file, true)), "\n";
unlink($file);
