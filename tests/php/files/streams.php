<?php
$path = tempnam(sys_get_temp_dir(), 'streams');
foreach ([$path, 'php://memory', 'php://temp/maxmemory:8'] as $target) {
    $stream = fopen($target, 'w+');
    fprintf($stream, "one\n%s\nthree", 'two');
    rewind($stream);
    $seen = [fgets($stream), ftell($stream), fwrite($stream, 'T'), fgetc($stream), stream_get_line($stream, 0, "\nth")];
    array_push($seen, fread($stream, 3), feof($stream), fread($stream, 1), feof($stream), fseek($stream, -20, SEEK_END));
    ftruncate($stream, 6);
    echo json_encode([...$seen, stream_get_contents($stream, null, 0), fstat($stream)['size']]), "\n";
    fclose($stream);
}
try { fread($stream, 1); } catch (TypeError $error) { echo $error->getMessage(), "\n"; }
file_put_contents($path, ["\r\n", "\n", 7], FILE_APPEND);
echo json_encode([file($path), file($path, FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES), unlink($path), is_file($path)]), "\n";
var_dump(fopen('no/such/file', 'r'), file_get_contents('data:text/plain;base64,aGk='));
echo file_get_contents('php://filter/read=string.toupper|convert.base64-encode/resource=data:,hello'), "\n";
echo shell_exec('printf %s ' . escapeshellarg("it's \$HOME; `x`")), "\n";
