<?php
require __DIR__ . '/support.inc';

$fixtures = __DIR__ . '/fixtures';
foreach (['plain.phar', 'packed.phar', 'tool.phar.tar', 'tool.phar.tar.gz', 'tool.phar.zip', 'data.tgz'] as $name) {
    describe("$fixtures/$name");
}
echo run('-r', "include '$fixtures/tool.phar.zip';");

$url = "phar://$fixtures/plain.phar";
show('tree', scandir($url), scandir("$url/bin/"), is_dir("$url/lib"), is_file("$url/lib"), file_exists("$url/../../notes.txt"), is_writable("$url/notes.txt"));
$stream = fopen("$url/notes.txt", 'r');
show('stream', fgets($stream), fseek($stream, -3, SEEK_END), fread($stream, 9), feof($stream), fstat($stream)['size'], stream_get_meta_data($stream)['wrapper_type']);
show('missing', file_get_contents("$url/none"), file_get_contents("$url/lib"), file_get_contents('phar://none.phar/a'), realpath("$url/lib"));
show('read-only', file_put_contents("$url/new", ''), unlink("$url/notes.txt"), ini_set('phar.readonly', 0), Phar::canWrite());
show('alias', Phar::loadPhar("$fixtures/packed.phar", 'other'), filesize('phar://other/notes.txt'), Phar::running());
show('static', Phar::apiVersion(), Phar::canCompress(Phar::GZ), Phar::getSupportedSignatures(), Phar::getSupportedCompression()[0]);
show('names', ...array_map(Phar::isValidPharFilename(...), ['a.phar', 'a.phar.tar', 'a.tar', 'phar']));

$phar = new Phar("$fixtures/plain.phar");
$notes = $phar['notes.txt'];
show('archive', $phar->getPath(), $phar->getAlias(), $phar->getVersion(), $phar->hasMetadata(), $phar->isWritable(), $phar->getModified(), isset($phar['lib'], $phar['notes.txt']), isset($phar['x']));
show('entry', $notes::class, $notes->getCRC32(), $notes->isCRCChecked(), $notes->getCompressedSize(), $notes->hasMetadata(), $notes->getPharFlags(), $notes->getFilename());
attempt('absent', fn() => $phar['x']);
attempt('set', fn() => $phar['x'] = '');
attempt('stub', fn() => $phar->setStub(''));
attempt('create', fn() => new Phar('new.phar'));
attempt('name', fn() => new PharData('new'));
attempt('data', fn() => new PharData("$fixtures/plain.phar"));
attempt('info', fn() => new PharFileInfo("$url/none"));

show('extract', $phar->extractTo('out', ['lib/', 'notes.txt']), glob('out/{*,*/*}', GLOB_BRACE), decoct(fileperms('out/notes.txt')), md5_file('out/notes.txt'));
attempt('again', fn() => $phar->extractTo('out'));
attempt('again', fn() => $phar->extractTo('out', null, true));
attempt('unknown', fn() => $phar->extractTo('out', 'none'));

foreach (['plain.phar' => 'a line', 'packed.phar' => 'about', 'tool.phar.tar' => 'a line', 'tool.phar.zip' => 'about'] as $name => $text) {
    file_put_contents("changed-$name", str_replace($text, strtoupper($text), file_get_contents("$fixtures/$name")));
    copy("$fixtures/packed.phar.pubkey", "changed-$name.pubkey");
    attempt('changed', fn() => new Phar("changed-$name"));
}
file_put_contents('text.phar', str_repeat('no archive ', 9));
attempt('no archive', fn() => new Phar('text.phar'));
foreach (['plain.phar', 'tool.phar.tar', 'tool.phar.zip', 'tool.phar.tar.gz'] as $name) {
    $whole = file_get_contents("$fixtures/$name");
    $opened = 0;
    foreach (range(20, 400, 20) as $length) {
        file_put_contents("$length-$name", substr($whole, 0, $length));
        $opened += file_exists("phar://$length-$name/notes.txt");
    }
    show("cut $name", $opened);
}

// An entry whose name climbs out of the directory.
new PharData('climb.tar')->addFromString('AA/escaped', 'x');
$tar = substr_replace(file_get_contents('climb.tar'), '..', 0, 2);
file_put_contents('climbing.tar', substr_replace($tar, sprintf('%07o', octdec(substr($tar, 148, 7)) + 2 * (ord('.') - ord('A'))), 148, 7));
show('climbing', new PharData('climbing.tar')->extractTo('jail'), file_exists('escaped'), file_exists('jail/escaped'));
