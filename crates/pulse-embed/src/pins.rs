//! The exact files of the model and ONNX Runtime, pinned by size and checksum.

use std::env::consts::{ARCH, OS};

/// A file that is accepted only with this size and digest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pin {
    /// Its path on the server, or in the archive or folder, that it comes from.
    pub(crate) path: &'static str,
    pub(crate) bytes: u64,
    pub(crate) sha256: &'static str,
}

impl Pin {
    pub(crate) fn name(&self) -> &'static str {
        self.path.rsplit_once('/').map_or(self.path, |(_, name)| name)
    }
}

pub(crate) const MODEL_NAME: &str = "Xenova/all-MiniLM-L6-v2";
pub(crate) const MODEL_REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
/// Part of the name of every file that depends on the model, so that two models' vectors never mix.
pub(crate) const MODEL_ID: &str = "minilm-751bff37";

pub(crate) const WEIGHTS: Pin = Pin {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub(crate) const TOKENIZER: Pin = Pin {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

/// This release still has a build for Intel Macs.
pub(crate) const RUNTIME_ID: &str = "onnxruntime-1.23.2";

/// ONNX Runtime for one platform. The official Python wheel is its smallest download, and the
/// library inside needs no Python.
#[derive(Debug)]
pub(crate) struct Runtime {
    platform: (&'static str, &'static str),
    pub(crate) wheel: Pin,
    pub(crate) library: Pin,
}

impl Runtime {
    pub(crate) fn for_this_platform() -> Option<&'static Self> {
        let runnable = !cfg!(target_env = "musl");
        RUNTIMES.iter().find(|runtime| runnable && runtime.platform == (OS, ARCH))
    }
}

static RUNTIMES: [Runtime; 5] = [
    Runtime {
        platform: ("linux", "x86_64"),
        wheel: Pin {
            path: "packages/ef/88/9cc25d2bafe6bc0d4d3c1db3ade98196d5b355c0b273e6a5dc09c5d5d0d5/onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl",
            bytes: 17_382_649,
            sha256: "0f9b4ae77f8e3c9bee50c27bc1beede83f786fe1d52e99ac85aa8d65a01e9b77",
        },
        library: Pin {
            path: "onnxruntime/capi/libonnxruntime.so.1.23.2",
            bytes: 22_326_072,
            sha256: "718c3fb0785d5ea06061b92c32ce4ad35be1bd4c71ae6192efe06f1ab21f0f8a",
        },
    },
    Runtime {
        platform: ("linux", "aarch64"),
        wheel: Pin {
            path: "packages/3c/35/4e40f2fba272a6698d62be2cd21ddc3675edfc1a4b9ddefcc4648f115315/onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl",
            bytes: 15_226_915,
            sha256: "76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c",
        },
        library: Pin {
            path: "onnxruntime/capi/libonnxruntime.so.1.23.2",
            bytes: 18_693_384,
            sha256: "ab8c4363e06ac80b3d1279ea55ebea44e906c5b131ba783ff684a067540c0e94",
        },
    },
    Runtime {
        platform: ("macos", "aarch64"),
        wheel: Pin {
            path: "packages/1b/9e/f748cd64161213adeef83d0cb16cb8ace1e62fa501033acdd9f9341fff57/onnxruntime-1.23.2-cp312-cp312-macosx_13_0_arm64.whl",
            bytes: 17_195_929,
            sha256: "b8f029a6b98d3cf5be564d52802bb50a8489ab73409fa9db0bf583eabb7c2321",
        },
        library: Pin {
            path: "onnxruntime/capi/libonnxruntime.1.23.2.dylib",
            bytes: 27_623_992,
            sha256: "92500010659b052368797e30c1841956b0efd699a8061ef8b3b25f27449c86e7",
        },
    },
    Runtime {
        platform: ("macos", "x86_64"),
        wheel: Pin {
            path: "packages/91/9d/a81aafd899b900101988ead7fb14974c8a58695338ab6a0f3d6b0100f30b/onnxruntime-1.23.2-cp312-cp312-macosx_13_0_x86_64.whl",
            bytes: 19_157_705,
            sha256: "218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
        },
        library: Pin {
            path: "onnxruntime/capi/libonnxruntime.1.23.2.dylib",
            bytes: 30_819_512,
            sha256: "41e7960eccef34f60ca21d091d37bc97d0e70a0b4ce902babf5f795a76e1af74",
        },
    },
    Runtime {
        platform: ("windows", "x86_64"),
        wheel: Pin {
            path: "packages/c0/b4/569d298f9fc4d286c11c45e85d9ffa9e877af12ace98af8cab52396e8f46/onnxruntime-1.23.2-cp312-cp312-win_amd64.whl",
            bytes: 13_470_528,
            sha256: "25de5214923ce941a3523739d34a520aac30f21e631de53bba9174dc9c004435",
        },
        library: Pin {
            path: "onnxruntime/capi/onnxruntime.dll",
            bytes: 15_709_728,
            sha256: "462ea8e85b881b26388c595f96b1b9b39e57565aa4725fe29136695c1ead179f",
        },
    },
];
