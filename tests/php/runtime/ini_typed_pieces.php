<?php
// A value that starts with a number is a number if all of it, joined, can be read as one.
foreach (['1"2"', '"1"2', '1 "2"', '1 2', "1'2'3", '1.5"2"', '01"2"', '-0"1"', '1${ABSENT_NAME}', '1"x"', '1"e3"', '1e3', '9999999999"9999999999"', '1"2"|1'] as $text) {
    echo $text, ' => ', var_export(parse_ini_string("a=$text\n", scanner_mode: INI_SCANNER_TYPED)['a'], true), "\n";
}
