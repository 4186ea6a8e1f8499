<?php
// The constants describe the library that is linked, whichever that is.
var_dump(str_starts_with(PCRE_VERSION, PCRE_VERSION_MAJOR . '.' . PCRE_VERSION_MINOR . ' '), PCRE_JIT_SUPPORT);
var_dump(preg_match('/^\p{Greek}+$/u', 'λόγος'));
