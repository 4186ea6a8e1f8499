//! Streams, files, directories and processes.

#![deny(unsafe_code)]

pub mod backend;
pub mod basedir;
pub mod bundle;
pub mod context;
mod csv;
mod directory;
mod disk_space;
pub mod filter;
mod glob;
pub mod handle;
mod metadata;
mod operations;
pub mod path;
mod process;
pub mod protocol;
mod select;
pub mod shell;
pub mod stat;
pub mod stream;
pub mod system;
mod uploads;
mod whole_file;
pub mod wrapper;

use phpr_engine::prelude::*;
use phpr_engine::runtime::Urls;
pub use stream::with_stream;
pub use whole_file::pour_file;

pub const URLS: Urls = Urls { open: whole_file::open_script, exists: stat::file_exists };

/// What a server lacks.
pub static STANDARD_STREAMS: Extension = Extension {
    name: "Core",
    constants: constants![
        STDIN = computed(wrapper::standard_constant::<0>),
        STDOUT = computed(wrapper::standard_constant::<1>),
        STDERR = computed(wrapper::standard_constant::<2>)
    ],
    ..Extension::EMPTY
};

pub static UPLOADS: Extension = Extension {
    name: "standard",
    functions: functions![uploads::{is_uploaded_file, move_uploaded_file}],
    provides: &[&uploads::STORE],
    ..Extension::EMPTY
};

pub static CORE: Extension = Extension {
    name: "Core",
    ini: &[("open_basedir", None), ("realpath_cache_size", Some("4096K")), ("realpath_cache_ttl", Some("120"))],
    ini_access: &[("realpath_cache_size", 4), ("realpath_cache_ttl", 4)],
    ini_validators: &[("open_basedir", basedir::accepts_restriction), ("error_log", basedir::accepts_log)],
    ..Extension::EMPTY
};

pub use path::limit_real_paths;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        handle::{
            fopen, tmpfile, fclose, fread, fgetc, fgets, fscanf, fwrite, fwrite as fputs, fprintf, vfprintf, feof, ftell, fseek,
            rewind, fflush, fsync, fdatasync, ftruncate, flock, fstat, fpassthru, stream_get_line, stream_get_contents,
            stream_copy_to_stream
        },
        metadata::{
            stream_get_meta_data, stream_get_meta_data as socket_get_status, stream_isatty, stream_is_local,
            stream_supports_lock, stream_set_blocking, stream_set_blocking as socket_set_blocking, stream_set_timeout,
            socket_set_timeout, stream_set_chunk_size, stream_set_read_buffer, stream_set_write_buffer,
            stream_set_write_buffer as set_file_buffer
        },
        whole_file::{file_get_contents, file_put_contents, file, readfile, copy, parse_ini_file},
        csv::{fgetcsv, fputcsv, str_getcsv},
        path::{realpath, getcwd, chdir, chroot, sys_get_temp_dir, tempnam, realpath_cache_get, realpath_cache_size},
        glob::{glob, fnmatch},
        disk_space::{disk_free_space, disk_free_space as diskfreespace, disk_total_space},
        stat::{
            stat, lstat, file_exists, is_file, is_dir, is_link, is_readable, is_writable, is_writable as is_writeable,
            is_executable, filesize, filetype, fileperms, fileinode, fileowner, filegroup, fileatime, filemtime,
            filectime, clearstatcache, ftok
        },
        operations::{
            unlink, rename, mkdir, rmdir, touch, chmod, chown, lchown, chgrp, lchgrp, umask, link, symlink, readlink,
            linkinfo
        },
        directory::{opendir, readdir, rewinddir, closedir, scandir, dir},
        context::{
            stream_context_create, stream_context_get_default, stream_context_set_default, stream_context_get_options,
            stream_context_set_option, stream_context_set_options, stream_context_get_params, stream_context_set_params
        },
        wrapper::{
            stream_wrapper_register, stream_wrapper_register as stream_register_wrapper, stream_wrapper_unregister,
            stream_wrapper_restore, stream_get_wrappers
        },
        filter::{stream_filter_append, stream_filter_prepend, stream_filter_remove, stream_filter_register, stream_get_filters},
        filter::user::{stream_bucket_make_writeable, stream_bucket_append, stream_bucket_prepend, stream_bucket_new},
        shell::{exec, system, passthru, shell_exec, popen, pclose, escapeshellarg, escapeshellcmd},
        process::{proc_open, proc_close, proc_terminate, proc_get_status},
        select::stream_select
    ],
    classes: &[directory::Directory::CLASS, filter::user::UserFilterBase::CLASS, filter::user::StreamBucket::CLASS],
    constants: constants![
        FILE_TEXT = deprecated(0, "8.1", "as the constant has no effect"),
        FILE_BINARY = deprecated(0, "8.1", "as the constant has no effect"),
        handle::{SEEK_SET, SEEK_CUR, SEEK_END, LOCK_SH, LOCK_EX, LOCK_UN, LOCK_NB},
        whole_file::{FILE_USE_INCLUDE_PATH, FILE_IGNORE_NEW_LINES, FILE_SKIP_EMPTY_LINES, FILE_APPEND, FILE_NO_DEFAULT_CONTEXT},
        glob::{GLOB_ERR, GLOB_MARK, GLOB_NOCHECK, GLOB_NOSORT, GLOB_BRACE, GLOB_NOESCAPE, GLOB_ONLYDIR, GLOB_AVAILABLE_FLAGS},
        glob::{FNM_PATHNAME, FNM_NOESCAPE, FNM_PERIOD, FNM_CASEFOLD},
        directory::{SCANDIR_SORT_ASCENDING, SCANDIR_SORT_DESCENDING, SCANDIR_SORT_NONE},
        filter::{STREAM_FILTER_READ, STREAM_FILTER_WRITE, STREAM_FILTER_ALL},
        filter::user::{PSFS_PASS_ON, PSFS_FEED_ME, PSFS_ERR_FATAL},
        PSFS_FLAG_NORMAL = 0,
        PSFS_FLAG_FLUSH_INC = 1,
        PSFS_FLAG_FLUSH_CLOSE = 2,
        backend::user::{
            STREAM_USE_PATH, STREAM_REPORT_ERRORS, STREAM_IS_URL, STREAM_URL_STAT_LINK, STREAM_URL_STAT_QUIET,
            STREAM_MKDIR_RECURSIVE, STREAM_OPTION_BLOCKING, STREAM_OPTION_READ_BUFFER, STREAM_OPTION_WRITE_BUFFER,
            STREAM_OPTION_READ_TIMEOUT, STREAM_META_TOUCH, STREAM_META_OWNER_NAME, STREAM_META_OWNER,
            STREAM_META_GROUP_NAME, STREAM_META_GROUP, STREAM_META_ACCESS
        },
        STREAM_IGNORE_URL = 2,
        STREAM_MUST_SEEK = 16,
        STREAM_BUFFER_NONE = 0,
        STREAM_BUFFER_LINE = 1,
        STREAM_BUFFER_FULL = 2,
        STREAM_CAST_AS_STREAM = 0,
        STREAM_CAST_FOR_SELECT = 3
    ],
    ini: &[("auto_detect_line_endings", Some("0"))],
    ini_validators: &[("auto_detect_line_endings", |vm, value| {
        if phpr_engine::runtime::parse_switch(value) {
            vm.deprecated("auto_detect_line_endings is deprecated");
        }
        true
    })],
    provides: &[&glob::PROTOCOL],
    on_request_end: Some(stream::close_all),
    ..Extension::EMPTY
};
