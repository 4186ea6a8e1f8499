<?php
if (ini_get('phar.readonly')) {
    passthru(escapeshellarg(PHP_BINARY) . ' -n -d phar.readonly=0 ' . escapeshellarg(__FILE__), $status);
    exit($status);
}
require __DIR__ . '/support.inc';

run('-d', 'phar.readonly=0', __DIR__ . '/build.inc');
foreach (['plain.phar', 'packed.phar', 'tool.phar.tar.gz', 'tool.phar.zip', 'data.tgz'] as $name) {
    describe("$scratch/$name");
}

mkdir('src/deep', recursive: true);
file_put_contents('src/index.php', '<?php Phar::mount("outer", dirname(Phar::running(false)) . "/src"); echo "started ", file_get_contents(Phar::running() . "/outer/deep/a.txt");');
file_put_contents('src/deep/a.txt', 'a');
$phar = new Phar('app.phar', alias: 'app');
show('directory', $phar->buildFromDirectory('src', '/php$/'), $phar->getAlias(), $phar->isWritable(), $phar->isBuffering());
show('iterator', $phar->buildFromIterator(new ArrayIterator(['b.txt' => 'src/deep/a.txt', 'c.txt' => fopen('data:,c', 'r')])));
attempt('iterator', fn() => $phar->buildFromIterator(new ArrayIterator([1.5])));
$phar->addFile('src/deep/a.txt', 'added.txt');
echo run('app.phar'), "\n";
show('stubs', $phar->setStub(Phar::createDefaultStub('c.txt')), run('app.phar'), $phar->setDefaultStub('b.txt'), run('app.phar'));
attempt('stub', fn() => $phar->setStub('<?php'));
show('copy', $phar->copy('b.txt', 'd/e.txt'), $phar->delete('b.txt'), $phar->setAlias('renamed'), file_get_contents('phar://renamed/d/e.txt'));
attempt('copy', fn() => $phar->copy('b.txt', 'f.txt'));
attempt('delete', fn() => $phar->delete('b.txt'));
attempt('magic', fn() => $phar['.phar/x'] = '');
unset($phar['added.txt']);
$file = $phar['c.txt'];
show('entry', $file->compress(Phar::GZ), $file->isCompressed(Phar::GZ), $file->getContent(), $file->decompress(), $file->delMetadata(), $phar->decompressFiles(), $phar->delMetadata());
unset($file);

$url = 'phar://app.phar';
$stream = fopen("$url/log.txt", 'w');
fwrite($stream, 'written');
unset($stream);
$stream = fopen("$url/log.txt", 'r+');
fwrite($stream, 'W');
fclose($stream);
show('wrapper', mkdir("$url/made"), rename("$url/d", "$url/moved"), unlink("$url/c.txt"), rmdir("$url/moved"), rmdir("$url/made"), fopen("$url/log.txt", 'a'));
show('saved', run('-r', "echo join(' ', scandir('$url')), ' ', file_get_contents('$url/log.txt'), file_get_contents('$url/moved/e.txt');"));

$data = new PharData('long.zip');
$data[str_repeat('long/', 25) . 'name'] = 'text';
$tar = $data->convertToData(Phar::TAR);
$again = $tar->compress(Phar::GZ)->decompress('again.tar');
$executable = $again->convertToExecutable(Phar::PHAR);
show('converted', $again->getPath(), $executable->getPath(), $executable[str_repeat('long/', 25) . 'name']->getContent());
attempt('exists', fn() => $data->convertToData(Phar::TAR));
attempt('tar', fn() => $tar->compressFiles(Phar::GZ));
attempt('alias', fn() => $tar->setAlias('a'));
show('unlink', Phar::unlinkArchive('tool.phar.tar'), file_exists('tool.phar.tar'));
