<?php
/** What a script prints for a client that accepts these codings. */
function response(string $accepted, string $code, string ...$options): string
{
    $child = proc_open([PHP_BINARY, '-n', ...$options, '-r', $code], [1 => ['pipe', 'w']], $pipes, null, ['HTTP_ACCEPT_ENCODING' => $accepted]);
    $body = stream_get_contents($pipes[1]);
    proc_close($child);
    return bin2hex($body) . ' ' . (@zlib_decode($body) ?: $body) . "\n";
}

$code = '$_SERVER; ob_start("ob_gzhandler"); echo "dropped"; ob_clean(); echo "one "; ob_flush(); var_export(zlib_get_coding_type());';
foreach (['deflate, gzip', 'deflate', 'br'] as $accepted) echo response($accepted, $code);
echo response('gzip', '$_SERVER; echo "whole";', '-d', 'zlib.output_compression=On', '-d', 'zlib.output_compression_level=9');
echo response('gzip', '$_SERVER; ini_set("zlib.output_compression", 1); echo ob_list_handlers()[0];');
echo response('gzip', '$_SERVER; ini_set("zlib.output_compression", 0); echo "plain";', '-d', 'zlib.output_compression=1');
echo response('gzip', '$_SERVER; echo ob_gzhandler("direct", PHP_OUTPUT_HANDLER_START | PHP_OUTPUT_HANDLER_FINAL);');
var_dump(ini_set('zlib.output_compression', 1));
