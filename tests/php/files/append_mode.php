<?php
$path = tempnam(sys_get_temp_dir(), 'append');
file_put_contents($path, 'first');
$stream = fopen($path, 'a+');
$seen = [ftell($stream), fread($stream, 3), ftell($stream), fwrite($stream, 'second'), ftell($stream), fread($stream, 20)];
echo json_encode([...$seen, file_get_contents($path), unlink($path)]), "\n";
var_dump(fopen('anything', 'z'));
