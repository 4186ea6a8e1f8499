<?php
namespace App;

use Illuminate\Cookie\Middleware\{AddQueuedCookiesToResponse, EncryptCookies};
use Illuminate\Foundation\{Bootstrap, Http};
use Illuminate\Routing\Middleware\SubstituteBindings;
use Illuminate\Session\Middleware\StartSession;

final class Kernel extends Http\Kernel
{
    // Laravel's error handler is left out: this version would spend its time logging PHP 8.5's deprecations.
    protected $bootstrappers = [
        Bootstrap\LoadConfiguration::class,
        Bootstrap\RegisterFacades::class,
        Bootstrap\RegisterProviders::class,
        Bootstrap\BootProviders::class,
    ];
    protected $middleware = [Http\Middleware\TrimStrings::class, Http\Middleware\ConvertEmptyStringsToNull::class];
    protected $middlewareGroups = [
        'web' => [EncryptCookies::class, AddQueuedCookiesToResponse::class, StartSession::class, SubstituteBindings::class],
    ];
}
