//! `-S` and `--fpm`, driven over loopback.

mod as_php;
mod caches;
mod fastcgi;
mod gateway;
mod harness;
mod http;
mod pool_files;
mod processes;
