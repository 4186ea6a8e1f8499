<?php
$object = new class { function __destruct() { echo "never\n"; } };
register_shutdown_function(fn () => print(error_get_last()['message'] . "\n"));
function declare_twice() { eval('function twice() {} function twice() {}'); }
try { eval('if ('); } catch (ParseError $error) { echo $error->getMessage(), "\n"; }
for ($round = 0; $round < 2; $round++) {
    echo eval('static $count = 0; return ++$count;'), eval('return $round;'), "\n";
}
var_dump(include 'missing.php');
declare_twice();
