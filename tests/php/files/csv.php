<?php
$stream = fopen('php://memory', 'w+');
fputcsv($stream, ['plain', 'a "b"', "two\nlines", '', 'back\\"slash', 1.5], escape: '\\');
fwrite($stream, "\n  \"x\"y , z \r\n\"open,");
rewind($stream);
while ($record = fgetcsv($stream, escape: '\\')) { echo json_encode($record), "\n"; }
echo json_encode(str_getcsv("a;'b;''c'''", ';', "'", '')), "\n";
