<?php
mkdir($scratch = realpath(sys_get_temp_dir()) . '/phar-' . getmypid());
chdir($scratch);
umask(022);
ob_start(fn($output) => str_replace([$scratch, __DIR__], ['SCRATCH', 'HERE'], $output));
register_shutdown_function(fn() => exec('rm -r ' . escapeshellarg($scratch)));
require __DIR__ . '/../network/support.inc';

function run(string ...$arguments): string
{
    return shell_exec(implode(' ', array_map(escapeshellarg(...), [PHP_BINARY, '-n', ...$arguments]))) ?? '';
}

function describe(string $path): void
{
    $archive = str_contains(basename($path), '.phar') ? new Phar($path) : new PharData($path);
    $formats = array_map($archive->isFileFormat(...), [Phar::PHAR, Phar::TAR, Phar::ZIP]);
    show(basename($path), count($archive), $formats, $archive->isCompressed(), $archive->getMetadata(), $archive->getSignature()['hash_type'] ?? null, crc32($archive->getStub()));
    foreach (new RecursiveIteratorIterator($archive, RecursiveIteratorIterator::SELF_FIRST) as $url => $file) {
        $details = $file->isDir() ? [] : [$file->getSize(), crc32($file->getContent()), $file->isCompressed(), $file->getMetadata(), decoct($file->getPerms())];
        show('  ' . substr($url, strlen("phar://$path")), ...$details);
    }
    if ($archive instanceof Phar) {
        echo run($path, 'you');
    }
}
