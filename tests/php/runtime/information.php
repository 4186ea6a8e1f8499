<?php
// Only what any engine must say: most of these pages is about the build.
function printed(callable $print, ...$arguments): string
{
    ob_start();
    $print(...$arguments);
    return ob_get_clean();
}

ini_set('precision', '9');
preg_match_all('/^(?:precision|short_open_tag|open_basedir|display_errors|Server API) => .*/m', printed('phpinfo'), $rows);
echo implode("\n", $rows[0]), "\n";
[$_SERVER, $_ENV, $_GET] = [['list' => [1]], ['name' => '<b>'], [7 => 1.5]];
phpinfo(INFO_VARIABLES);
putenv('ADDED_BY_THE_TEST=yes');
var_dump(str_contains(printed('phpinfo', INFO_ENVIRONMENT), "\nADDED_BY_THE_TEST => yes\n"));
phpcredits(0);
var_dump(str_contains(printed('phpcredits', CREDITS_GROUP), 'PHP Group'));

$file = tempnam(sys_get_temp_dir(), 'source');
file_put_contents($file, "<?php /* note */ echo  'a<' ;\n");
echo php_strip_whitespace($file), highlight_file($file, true), "\n";
var_dump(show_source($file, true) === highlight_file($file, true));
unlink($file);
