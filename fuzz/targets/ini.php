<?php
return function (string $input) {
    foreach ([INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED] as $mode) {
        if (is_array(parse_ini_string($input, true, $mode)) !== is_array(parse_ini_string($input, false, $mode))) {
            return 'sections changed whether it parses';
        }
    }
    ini_parse_quantity($input);
};
