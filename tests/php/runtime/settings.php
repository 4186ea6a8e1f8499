<?php
var_dump(ini_set('precision', '5'), 1 / 3, (string) (1 / 3), ini_set('short_open_tag', '0'), ini_get('no.such'));
ini_restore('precision');
echo 1 / 3, "\n";
foreach (['1k', ' 0x10 M', '-2', '1.5G', 'many'] as $quantity) { echo ini_parse_quantity($quantity), "\n"; }
putenv('COLOUR=teal');
$text = "a = on\nb = E_ALL & ~E_NOTICE ; why\n[s]\nc[] = \"x;\${COLOUR}\"\nc[k] = 012\nd = two words\ne = 1.5\n";
foreach ([INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED] as $mode) { echo json_encode(parse_ini_string($text, true, $mode)), "\n"; }
echo E_STRICT, "\n";
