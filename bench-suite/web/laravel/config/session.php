<?php
return [
    'driver' => 'file',
    'files' => storage_path('sessions'),
    'cookie' => 'shop',
    'lifetime' => 120,
    'expire_on_close' => true,
    'encrypt' => false,
    'lottery' => [0, 100],
    'path' => '/',
    'domain' => null,
    'secure' => false,
    'same_site' => 'lax',
];
