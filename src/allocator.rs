/// For RocksDB too. Unlike glibc's and mimalloc, it gives memory back while the process is idle, so a burst
/// of large messages does not stay resident.
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

/// jemalloc reads its options from the C string of this name. It gets no huge pages, which would keep the gaps
/// between idle sockets resident.
#[allow(unsafe_code)]
#[unsafe(export_name = "malloc_conf")]
static ALLOCATOR_OPTIONS: &[u8; 53] = b"background_thread:true,dirty_decay_ms:2000,thp:never\0";
