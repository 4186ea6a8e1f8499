<?php
header_register_callback(function () { $GLOBALS['calls'][] = 'before the first byte'; });
header('X-One: 1');
header_remove('x-one');
$before = headers_sent();
echo "first\n";
var_dump($before, headers_sent($file, $line), basename($file), $line, $calls, headers_list());
