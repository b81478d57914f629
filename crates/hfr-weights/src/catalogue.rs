//! The networks that the project knows by name.

/// A network's weights: what their file is called, and how to get it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The name that results carry.
    pub name: &'a str,
    /// The file names accepted, best first. A download is saved under the first.
    pub files: &'a [&'a str],
    /// What to put in a models folder by hand, and where it comes from.
    pub by_hand: &'a str,
    /// Its place on the model hub, if it has one.
    pub remote: Option<Remote<'a>>,
}

/// The leading bytes of a file on the model hub, which may be all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Remote<'a> {
    /// The model, as `owner/name`.
    pub model: &'a str,
    /// The file within the model.
    pub file: &'a str,
    /// How many bytes to fetch.
    pub bytes: u64,
    /// The SHA-256 of those bytes, in lower-case hexadecimal.
    pub sha256: &'a str,
}

/// VGG-Face (Parkhi, Vedaldi and Zisserman 2015), which users fetch from its makers.
pub static VGG_FACE: Entry = Entry {
    name: "vgg-face",
    files: &["vgg_face.safetensors", "vgg_face_dag.safetensors", "vgg_face_dag.pth"],
    by_hand: "vgg_face_dag.pth from https://www.robots.ox.ac.uk/~albanie/pytorch-models.html",
    remote: None,
};

/// VGG-16 trained on ImageNet. The hub's file starts with the convolutions, so the download stops
/// after those 59 MB of its 553 MB.
pub static VGG16_IMAGENET: Entry = Entry {
    name: "vgg16-imagenet",
    files: &["vgg16.tv_in1k.convolutions", "vgg16.tv_in1k.safetensors"],
    by_hand: "model.safetensors of the hub model timm/vgg16.tv_in1k, renamed vgg16.tv_in1k.safetensors,",
    remote: Some(Remote {
        model: "timm/vgg16.tv_in1k",
        file: "model.safetensors",
        bytes: 58_861_562,
        sha256: "d7d175e1efcf3c245e9f8f2dd2643071784a0867e18e7ace320ddc2836fae3ff",
    }),
};

/// The YuNet face and five-point detector.
pub static YUNET: Entry = Entry {
    name: "yunet",
    files: &["face_detection_yunet_2023mar.onnx"],
    by_hand: "face_detection_yunet_2023mar.onnx from the hub model opencv/face_detection_yunet",
    remote: Some(Remote {
        model: "opencv/face_detection_yunet",
        file: "face_detection_yunet_2023mar.onnx",
        bytes: 232_589,
        sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    }),
};

/// The SFace recognition network (Zhong et al. 2021), as OpenCV publishes it.
pub static SFACE: Entry = Entry {
    name: "sface",
    files: &["face_recognition_sface_2021dec.onnx"],
    by_hand: "face_recognition_sface_2021dec.onnx from the hub model opencv/face_recognition_sface",
    remote: Some(Remote {
        model: "opencv/face_recognition_sface",
        file: "face_recognition_sface_2021dec.onnx",
        bytes: 38_696_353,
        sha256: "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    }),
};

/// Every known network.
pub static CATALOGUE: [&Entry; 4] = [&VGG_FACE, &VGG16_IMAGENET, &YUNET, &SFACE];
