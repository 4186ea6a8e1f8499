<?php
// One route through Laravel's kernel: encrypted cookies, a session in a file, Eloquent on SQLite, and a Blade view.
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Exceptions\Handler;
use Illuminate\Http\Request;

require 'Illuminate/autoload.php';
spl_autoload_register(function (string $class): void {
    if (str_starts_with($class, 'App\\')) {
        require __DIR__ . '/../app/' . substr($class, 4) . '.php';
    }
});

$app = new Application(dirname(__DIR__));
$app->useStoragePath(getenv('STORAGE'));
$app->singleton(ExceptionHandler::class, Handler::class);
$kernel = $app->make(App\Kernel::class);
$response = $kernel->handle($request = Request::capture())->send();
$kernel->terminate($request, $response);
