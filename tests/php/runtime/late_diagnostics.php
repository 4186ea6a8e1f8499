<?php
function load(string $code): void
{
    $file = tmpfile();
    fwrite($file, "<?php $code");
    include stream_get_meta_data($file)['uri'];
}

ob_start(fn($output) => preg_replace('~/\S+~', 'FILE', $output));

// A handler hears of a script's compilation only once its functions and classes exist.
set_error_handler(function ($level, $message) {
    echo substr($message, 0, 40), ' ', json_encode([function_exists('late'), class_exists('Late', false), class_exists('Later', false)]), "\n";
});
load('class Late { function method(int $a = null) {} } function late(int $a = null) {} class Later extends ArrayObject { function count() {} } echo "runs\n";');

set_error_handler(fn($level, $message) => throw new Exception('refused'));
try {
    load('function kept(int $a = null) {} echo "runs\n";');
} catch (Exception $error) {
    echo $error->getMessage(), ' ', json_encode(function_exists('kept')), "\n";
}

// A fatal error comes after the others, and the handler gets none of them.
ini_set('fatal_error_backtraces', 0);
load('function other(int $a = null) {} class Late {} function late() {}');
